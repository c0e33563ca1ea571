#include "team.h"
#include "ranks.h"

bool lt_team_assemble(struct campaign *campaign)
{
    struct failure *const failure = &campaign->job->failure;
    const size_t own = json_array_size(campaign->workflow.configurations);
    size_t first = own;
    lt_ranks_follow_first(&first, sizeof first);
    if (own != first)
        lt_failure_set(failure, STATUS_FAILED, "%s: rank %d finds %zu configurations, and the first %zu",
                       campaign->workflow.path, lt_rank(), own, first);
    return lt_ranks_share(failure);
}

bool lt_team_works_on(const struct campaign *campaign, size_t configuration)
{
    return campaign->teamwork != DEALT || configuration % (size_t)lt_rank_count() == (size_t)lt_rank();
}

bool lt_team_keeps_books(const struct campaign *campaign)
{
    return campaign->teamwork != SPREAD || lt_rank() == 0;
}

void lt_team_follow(const struct campaign *campaign, void *bytes, size_t size)
{
    if (campaign->teamwork == SPREAD)
        lt_ranks_follow_first(bytes, size);
}

bool lt_team_share(const struct campaign *campaign, struct failure *failure)
{
    return campaign->teamwork == SPREAD ? lt_ranks_share(failure) : failure->status == STATUS_DONE;
}

void lt_team_settle(const struct campaign *campaign, struct failure *failure)
{
    if (campaign->teamwork == SPREAD)
        lt_ranks_settle(failure, false);
}

static void stop_if_any_would(struct campaign *campaign)
{
    if (!lt_ranks_any(campaign->stop_reason != NULL))
        return;
    lt_campaign_stop(campaign, "by another rank");
    campaign->stopping = true;
}

bool lt_team_goes_on(struct campaign *campaign)
{
    if (campaign->teamwork == SPREAD && !campaign->stopping)
        stop_if_any_would(campaign);
    return !campaign->stopping;
}

static json_t *describe(const struct configuration *configuration)
{
    return json_pack("[b, I, I, I, O?, O?]", configuration->claim.assessed,
                     (json_int_t)configuration->claim.to_do, (json_int_t)configuration->computed,
                     (json_int_t)configuration->failed, configuration->failures, configuration->input);
}

static void adopt(struct configuration *configuration, json_t *described)
{
    int assessed = 0;
    json_int_t to_do = 0, computed = 0, failed = 0;
    json_decref(configuration->input);
    json_unpack(described, "[b, I, I, I, O, O]", &assessed, &to_do, &computed, &failed,
                &configuration->failures, &configuration->input);
    configuration->claim = (struct claim){.assessed = assessed, .to_do = (step_set)to_do};
    configuration->computed = (step_set)computed;
    configuration->failed = (step_set)failed;
}

void lt_team_report(struct campaign *campaign)
{
    if (campaign->teamwork != DEALT)
        return;
    const size_t ranks = (size_t)lt_rank_count();
    json_t *const own = json_array();
    for (size_t i = (size_t)lt_rank(); i < campaign->count; i += ranks)
        json_array_append_new(own, describe(&campaign->configurations[i]));
    json_t *const all = lt_ranks_gather(own);
    for (size_t i = 0; lt_rank() == 0 && i < campaign->count; i++)
        if (!lt_team_works_on(campaign, i))
            adopt(&campaign->configurations[i], json_array_get(json_array_get(all, i % ranks), i / ranks));
    json_decref(all);
    json_decref(own);
    stop_if_any_would(campaign);
    campaign->folder_is_full = lt_ranks_any(campaign->folder_is_full);
}
