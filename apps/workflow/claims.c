#include "claims.h"

#include "assessment.h"
#include "nodes.h"
#include "team.h"

static lattask_status run_claim(void *context)
{
    struct configuration *const configuration = context;
    struct campaign *const campaign = configuration->campaign;
    struct claim *const claim = &configuration->claim;
    if (!app_team_goes_on(campaign))
        return NODE_FAILED;
    if (app_team_keeps_books(campaign)) {
        *claim = (struct claim){true, .elsewhere = !app_lock(&campaign->locks, configuration->name)};
        if (!claim->elsewhere)
            app_assess(configuration);
    }
    app_team_follow(campaign, claim, sizeof *claim);
    app_team_follow(campaign, configuration->to_do, (size_t)campaign->workflow.step_count * sizeof(bool));
    app_team_follow(campaign, configuration->inherited, (size_t)campaign->workflow.step_count * sizeof(bool));
    return claim->assessed ? LATTASK_OK : NODE_FAILED;
}

static void release_claim(void *context)
{
    struct configuration *const configuration = context;
    struct campaign *const campaign = configuration->campaign;
    if (!configuration->claim.tried || configuration->claim.elsewhere || !app_team_keeps_books(campaign))
        return;
    app_unlock(&campaign->locks, configuration->name);
    pthread_mutex_lock(&campaign->lock);
    app_progress_announce(campaign->job->progress, "%zu of %zu configurations have ended", ++campaign->ended,
                          campaign->count);
    pthread_mutex_unlock(&campaign->lock);
}

/* Every item follows the claim, so that the lock is held until all have ended. */
bool app_add_nodes(struct configuration *configuration, const lattask_cost *costs, lattask_graph *graph)
{
    struct job *const job = configuration->campaign->job;
    const struct plan *const plan = &configuration->campaign->plan;
    lattask_node node = LATTASK_NODE;
    node.run = run_claim;
    node.release = release_claim;
    node.context = configuration;
    int claim = 0;
    bool fine = app_job_try(job, lattask_graph_add(graph, &node, &claim));
    for (int i = 0; fine && i < plan->item_count; i++) {
        const struct item *const item = &plan->items[i];
        int after[1 + MAX_INPUTS] = {claim};
        for (int k = 0; k < item->after_count; k++)
            after[1 + k] = claim + 1 + item->after[k];
        node.run = app_piece_run;
        node.release = app_piece_release;
        node.context = configuration->pieces ? &configuration->pieces[i] : NULL;
        node.after_count = 1 + item->after_count;
        node.after = after;
        node.bytes = costs[i].bytes;
        node.kept_bytes = costs[i].kept_bytes;
        fine = app_job_try(job, lattask_graph_add(graph, &node, NULL));
    }
    return fine;
}
