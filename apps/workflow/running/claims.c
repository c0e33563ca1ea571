#include "claims.h"

#include "assessment.h"
#include "dealer.h"
#include "folder.h"
#include "maker.h"
#include "nodes.h"
#include "team.h"

#include <string.h>

static void take(struct configuration *configuration)
{
    struct claim *const claim = &configuration->claim;
    const enum deal deal = app_deal(configuration);
    *claim = (struct claim){.tried = deal != NOT_DEALT_YET, .put_off = deal == NOT_DEALT_YET};
    if (deal != DEALT_HERE)
        return;
    claim->is_locked = app_lock(&configuration->campaign->locks, configuration->name);
    claim->elsewhere = !claim->is_locked;
    if (claim->elsewhere)
        app_deal_end(configuration);
    else
        app_assess(configuration);
    if (claim->assessed && configuration->maker)
        app_folder_add_input(configuration);
}

static lattask_status run_claim(void *context)
{
    struct configuration *const configuration = context;
    struct campaign *const campaign = configuration->campaign;
    struct claim *const claim = &configuration->claim;
    configuration->lattice = lattask_graph_lattice(campaign->graph, configuration->graph_job);
    if (configuration->is_awaited || !app_team_goes_on(campaign))
        return NODE_FAILED;
    if (app_team_keeps_books(campaign))
        take(configuration);
    app_group_follow_first(app_team(campaign), claim, sizeof *claim);
    if (!claim->assessed)
        return NODE_FAILED;
    const size_t size = (size_t)campaign->workflow.step_count * sizeof(bool);
    app_group_follow_first(app_team(campaign), configuration->to_do, size);
    app_group_follow_first(app_team(campaign), configuration->spared, size);
    app_group_follow_first(app_team(campaign), configuration->inherited, size);
    return LATTASK_OK;
}

static void release_claim(void *context)
{
    struct configuration *const configuration = context;
    struct campaign *const campaign = configuration->campaign;
    configuration->lattice = configuration->sizing->lattice;
    if (!configuration->claim.is_locked || !app_team_keeps_books(campaign))
        return;
    app_unlock(&campaign->locks, configuration->name);
    app_deal_end(configuration);
    pthread_mutex_lock(&campaign->lock);
    app_progress_announce(campaign->job->progress, "%zu of %zu configurations have ended", ++campaign->ended,
                          campaign->count);
    pthread_mutex_unlock(&campaign->lock);
}

/* A Python step may count on finding its arrays on the GPU. */
static bool add_job(struct configuration *configuration, lattask_graph *graph)
{
    struct campaign *const campaign = configuration->campaign;
    lattask_job job = LATTASK_JOB;
    job.name = configuration->name;
    memcpy(job.dims, configuration->dims, sizeof job.dims);
    if (configuration->sizing)
        memcpy(job.tiles, configuration->sizing->tiles, sizeof job.tiles);
    job.keeps_to_gpus = campaign->job->host && campaign->workflow.kinds.last;
    return app_job_try(campaign->job, lattask_graph_add_job(graph, &job, &configuration->graph_job));
}

/* Every item follows the claim, so that the lock is held until all have ended. */
bool app_add_nodes(struct configuration *configuration, const lattask_cost *costs, const int *provider,
                   lattask_graph *graph)
{
    struct job *const job = configuration->campaign->job;
    const struct plan *const plan = &configuration->campaign->plan;
    if (!add_job(configuration, graph))
        return false;
    lattask_node node = LATTASK_NODE;
    node.job = configuration->graph_job;
    node.run = run_claim;
    node.release = release_claim;
    node.context = configuration;
    node.after_count = provider != NULL;
    node.after = provider;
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
        node.name = configuration->campaign->workflow.steps[item->step].name;
        node.seconds = costs[i].seconds;
        node.bytes = costs[i].bytes;
        node.kept_bytes = costs[i].kept_bytes;
        fine = app_job_try(job, lattask_graph_add(graph, &node, NULL));
    }
    return fine;
}

static lattask_status hold_chain(void *maker)
{
    (void)maker;
    return LATTASK_OK;
}

static void release_chain(void *maker)
{
    app_maker_rest(maker);
}

/* It never fails, since files that follow may be there all the same. */
static lattask_status provide(void *context)
{
    struct configuration *const configuration = context;
    if (app_team_goes_on(configuration->campaign))
        app_maker_provide(configuration);
    return LATTASK_OK;
}

/* A chain's nodes so far. */
struct series {
    const struct maker *maker;
    int holder; /* of its memory and its locks, which all the others follow */
    int last;
};

static bool add_provider(struct configuration *configuration, struct series *series, lattask_graph *graph)
{
    struct job *const job = configuration->campaign->job;
    lattask_node node = LATTASK_NODE;
    node.urgent = true;
    node.name = app_generate_command.name;
    if (series->maker != configuration->maker) {
        lattask_node holder = node;
        holder.run = hold_chain;
        holder.release = release_chain;
        holder.context = configuration->maker;
        holder.bytes = holder.kept_bytes = configuration->maker->cost.bytes;
        if (!app_job_try(job, lattask_graph_add(graph, &holder, &series->holder)))
            return false;
        *series = (struct series){configuration->maker, series->holder, series->holder};
    }
    node.run = provide;
    node.context = configuration;
    node.after_count = 2;
    node.after = (const int[]){series->holder, series->last};
    return app_job_try(job, lattask_graph_add(graph, &node, &series->last));
}

static bool is_left(const struct configuration *configuration)
{
    return configuration->sizing && (!configuration->claim.tried || configuration->claim.elsewhere);
}

/* A file that is awaited is provided if it or a later one of its chain is left, since those need it. */
static bool leads_to_work(const struct configuration *configuration)
{
    const struct maker *const maker = configuration->maker;
    const struct configuration *const end = maker->first + maker->generator.options.count;
    while (configuration < end && !(configuration->is_awaited && is_left(configuration)))
        configuration++;
    return configuration < end;
}

bool app_add_all_nodes(struct campaign *campaign, lattask_graph *graph)
{
    struct series series = {0};
    bool fine = true;
    for (struct configuration *each = campaign->configurations;
         fine && each < campaign->configurations + campaign->count; each++) {
        const bool is_provided = each->is_awaited && !each->claim.tried && leads_to_work(each);
        each->graph_job = LATTASK_NO_JOB;
        fine = (!is_provided || add_provider(each, &series, graph)) &&
               (!is_left(each) ||
                app_add_nodes(each, each->sizing->costs, is_provided ? &series.last : NULL, graph));
    }
    return fine;
}
