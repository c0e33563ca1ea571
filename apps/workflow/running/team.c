#include "team.h"

#include "base/memory.h"
#include "ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

void app_team_form(struct campaign *campaign, int group_size, bool is_dry)
{
    const int groups = app_rank_count() / group_size;
    campaign->team = (struct team){app_group_split(app_all_ranks(), group_size), group_size, groups,
                                   app_rank() / group_size, .deals = groups > 1 && !is_dry};
}

void app_team_dissolve(struct campaign *campaign)
{
    app_group_free(campaign->team.group);
}

bool app_team_assemble(struct campaign *campaign)
{
    struct failure *const failure = &campaign->job->failure;
    const size_t own = json_array_size(campaign->workflow.configurations);
    size_t first = own;
    app_group_follow_first(app_all_ranks(), &first, sizeof first);
    if (own != first)
        app_failure_set(failure, STATUS_FAILED, "%s: rank %d finds %zu configurations, and the first %zu",
                        campaign->workflow.path, app_rank(), own, first);
    return app_group_share(app_all_ranks(), failure);
}

struct group app_team(const struct campaign *campaign)
{
    lattask_runtime *const runtime = campaign->job->runtime;
    return runtime ? (struct group){lattask_communicator(runtime)} : campaign->team.group;
}

bool app_team_keeps_books(const struct campaign *campaign)
{
    return app_rank() % campaign->team.size == 0;
}

bool app_team_answers_for(const struct configuration *configuration)
{
    const struct team *const team = &configuration->campaign->team;
    return !team->deals ||
           (configuration - configuration->campaign->configurations) % team->groups == team->number;
}

void app_team_share_extents(struct campaign *campaign)
{
    if (!campaign->team.deals)
        return;
    int(*const extents)[4] = app_new(campaign->count, sizeof *extents);
    for (size_t i = 0; i < campaign->count; i++)
        memcpy(extents[i], campaign->configurations[i].dims, sizeof *extents);
    app_group_largest(app_all_ranks(), *extents, 4 * campaign->count);
    for (size_t i = 0; i < campaign->count; i++)
        memcpy(campaign->configurations[i].dims, extents[i], sizeof *extents);
    free(extents);
}

/* It always asks, since another thread may learn of a stop sooner on one rank than on the next. */
static bool all_go_on(struct campaign *campaign, struct group group)
{
    if (!app_group_any(group, campaign->stop_reason != NULL))
        return true;
    app_campaign_stop(campaign, "by another rank");
    campaign->stopping = true;
    return false;
}

bool app_team_goes_on(struct campaign *campaign)
{
    return all_go_on(campaign, app_team(campaign));
}

static json_t *describe(const struct campaign *campaign, size_t number)
{
    const struct configuration *const configuration = &campaign->configurations[number];
    return json_pack("[I, b, i, i, O?, O?, O?]", (json_int_t)number, configuration->claim.assessed,
                     configuration->claim.due, configuration->computed, configuration->failures,
                     configuration->replaced, configuration->input);
}

static void replace(json_t **own, json_t *other)
{
    json_decref(*own);
    *own = json_incref(other);
}

/* Several groups may have failed to make a file, or to find room for it, before one has worked on it. */
static void adopt(struct campaign *campaign, json_t *described)
{
    json_int_t number = 0;
    int assessed = 0, due = 0, computed = 0;
    json_t *failures = NULL, *replaced = NULL, *input = NULL;
    json_unpack(described, "[I, b, i, i, o, o, o]", &number, &assessed, &due, &computed, &failures, &replaced,
                &input);
    struct configuration *const configuration = &campaign->configurations[number];
    if (!assessed && (configuration->claim.assessed || configuration->failures))
        return;
    configuration->claim = (struct claim){.assessed = assessed, .due = due};
    configuration->computed = computed;
    replace(&configuration->failures, failures);
    replace(&configuration->replaced, replaced);
    replace(&configuration->input, input);
}

void app_team_report(struct campaign *campaign)
{
    if (!campaign->team.deals)
        return;
    json_t *const own = json_array();
    for (size_t i = 0; app_rank() > 0 && app_team_keeps_books(campaign) && i < campaign->count; i++)
        if (campaign->configurations[i].claim.assessed || campaign->configurations[i].failures)
            json_array_append_new(own, describe(campaign, i));
    json_t *const all = app_group_gather(app_all_ranks(), own);
    for (size_t rank = 0; app_rank() == 0 && rank < json_array_size(all); rank++)
        for (size_t i = 0; i < json_array_size(json_array_get(all, rank)); i++)
            adopt(campaign, json_array_get(json_array_get(all, rank), i));
    json_decref(all);
    json_decref(own);
    all_go_on(campaign, app_all_ranks());
    campaign->folder_is_full = app_group_any(app_all_ranks(), campaign->folder_is_full);
}
