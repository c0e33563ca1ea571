#include "team.h"
#include "cli/ranks.h"

bool app_team_assemble(struct campaign *campaign)
{
    struct failure *const failure = &campaign->job->failure;
    const size_t own = json_array_size(campaign->workflow.configurations);
    size_t first = own;
    app_ranks_follow_first(&first, sizeof first);
    if (own != first)
        app_failure_set(failure, STATUS_FAILED, "%s: rank %d finds %zu configurations, and the first %zu",
                        campaign->workflow.path, app_rank(), own, first);
    return app_ranks_share(failure);
}

bool app_team_works_on(const struct campaign *campaign, size_t configuration)
{
    return campaign->teamwork != DEALT || configuration % (size_t)app_rank_count() == (size_t)app_rank();
}

bool app_team_keeps_books(const struct campaign *campaign)
{
    return campaign->teamwork != SPREAD || app_rank() == 0;
}

void app_team_follow(const struct campaign *campaign, void *bytes, size_t size)
{
    if (campaign->teamwork == SPREAD)
        app_ranks_follow_first(bytes, size);
}

bool app_team_any(const struct campaign *campaign, bool holds)
{
    return campaign->teamwork == SPREAD ? app_ranks_any(holds) : holds;
}

bool app_team_share(const struct campaign *campaign, struct failure *failure)
{
    return campaign->teamwork == SPREAD ? app_ranks_share(failure) : failure->status == STATUS_DONE;
}

void app_team_settle(const struct campaign *campaign, struct failure *failure)
{
    if (campaign->teamwork == SPREAD)
        app_ranks_settle(failure, false);
}

static void stop_if_any_would(struct campaign *campaign)
{
    if (!app_ranks_any(campaign->stop_reason != NULL))
        return;
    app_campaign_stop(campaign, "by another rank");
    campaign->stopping = true;
}

bool app_team_goes_on(struct campaign *campaign)
{
    if (campaign->teamwork == SPREAD && !campaign->stopping)
        stop_if_any_would(campaign);
    return !campaign->stopping;
}

static json_t *describe(const struct configuration *configuration)
{
    return json_pack("[b, i, i, O?, O?, O?]", configuration->claim.assessed, configuration->claim.due,
                     configuration->computed, configuration->failures, configuration->replaced,
                     configuration->input);
}

static void adopt(struct configuration *configuration, json_t *described)
{
    int assessed = 0, due = 0;
    json_decref(configuration->input);
    json_unpack(described, "[b, i, i, O, O, O]", &assessed, &due, &configuration->computed,
                &configuration->failures, &configuration->replaced, &configuration->input);
    configuration->claim = (struct claim){.assessed = assessed, .due = due};
}

void app_team_report(struct campaign *campaign)
{
    if (campaign->teamwork != DEALT)
        return;
    const size_t ranks = (size_t)app_rank_count();
    json_t *const own = json_array();
    for (size_t i = (size_t)app_rank(); i < campaign->count; i += ranks)
        json_array_append_new(own, describe(&campaign->configurations[i]));
    json_t *const all = app_ranks_gather(own);
    for (size_t i = 0; app_rank() == 0 && i < campaign->count; i++)
        if (!app_team_works_on(campaign, i))
            adopt(&campaign->configurations[i], json_array_get(json_array_get(all, i % ranks), i / ranks));
    json_decref(all);
    json_decref(own);
    stop_if_any_would(campaign);
    campaign->folder_is_full = app_ranks_any(campaign->folder_is_full);
}
