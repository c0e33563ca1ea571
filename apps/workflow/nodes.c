#include "nodes.h"

#include "assessment.h"
#include "cli/fingerprint.h"
#include "results.h"
#include "steps/work.h"
#include "team.h"
#include "warnings.h"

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

/* A piece while it runs. */
struct attempt {
    struct piece *piece;
    const struct item *item;
    struct step_job *steps[MAX_WORKFLOW_STEPS]; /* whose results are to do, and can be kept */
    struct step_job *maker;                     /* of its products, if it has any */
    json_t *reports[MAX_WORKFLOW_STEPS];
    double seconds;
};

static struct job *job_of(const struct attempt *attempt)
{
    return &(attempt->maker ? attempt->maker : attempt->steps[attempt->item->step])->job;
}

static void check_file_unchanged(const struct configuration *configuration, struct failure *failure)
{
    if (failure->status == STATUS_DONE && app_team_keeps_books(configuration->campaign) &&
        !app_file_matches(configuration->path, configuration->input, &configuration->campaign->stopping))
        app_failure_set(failure, STATUS_FAILED, "%s changed while it was read", configuration->path);
    app_team_share(configuration->campaign, failure);
}

static bool do_work(struct attempt *attempt)
{
    const struct configuration *const configuration = attempt->piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    struct job *jobs[MAX_WORKFLOW_STEPS];
    for (int i = 0; i < MAX_WORKFLOW_STEPS; i++)
        jobs[i] = attempt->steps[i] ? &attempt->steps[i]->job : NULL;
    const struct work work = {
        .plan = &campaign->plan,
        .item = attempt->piece->item,
        .configuration = configuration->name,
        .products = configuration->products,
        .to_do = configuration->claim.to_do,
        .job = job_of(attempt),
        .jobs = jobs,
    };
    const double start = app_wall_seconds();
    const bool done = app_work_do(&work, attempt->reports);
    attempt->seconds = app_wall_seconds() - start;
    app_team_settle(campaign, &work.job->failure);
    if (app_item_reads_file(&campaign->plan, attempt->item))
        check_file_unchanged(configuration, &work.job->failure);
    return attempt->maker ? work.job->failure.status == STATUS_DONE : done;
}

static void gather_warnings(const struct attempt *attempt)
{
    struct piece *const piece = attempt->piece;
    piece->warnings = json_array();
    for (int k = 0; k < attempt->item->after_count; k++)
        app_warnings_add(piece->warnings, piece->configuration->pieces[attempt->item->after[k]].warnings);
    if (attempt->maker)
        app_warnings_add(piece->warnings, attempt->maker->progress.warnings);
}

/* Stores the reports. Returns the steps that have neither one nor a failure of their own. */
static step_set keep_results(struct attempt *attempt)
{
    struct configuration *const configuration = attempt->piece->configuration;
    step_set unserved = 0;
    for (int i = 0; i < MAX_WORKFLOW_STEPS; i++) {
        struct step_job *const step = attempt->steps[i];
        if (step && attempt->reports[i]) {
            app_results_store(configuration, step, attempt->reports[i], attempt->seconds,
                              attempt->piece->warnings);
        } else if (step) {
            app_results_abandon(configuration, step);
            if (step->job.failure.status != STATUS_DONE)
                app_results_fail(configuration, app_only(i), &step->job.failure);
            else
                unserved |= app_only(i);
        }
    }
    return unserved;
}

/* Without results that are wanted, it only makes its products again for the steps that follow. */
static bool work_on(struct piece *piece, const struct item *item)
{
    struct configuration *const configuration = piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    const struct step *const steps = campaign->workflow.steps;
    const step_set followers = item->serves & ~item->steps & configuration->claim.to_do;
    step_set wanted = item->steps & configuration->claim.to_do;
    if (app_team_keeps_books(campaign))
        wanted = app_results_prepare(configuration, wanted);
    app_team_follow(campaign, &wanted, sizeof wanted);
    if (!wanted && !followers)
        return true;

    struct attempt attempt = {piece, .item = item};
    for (int i = 0; i < campaign->workflow.step_count; i++)
        attempt.steps[i] = wanted & app_only(i) ? app_results_job(configuration, &steps[i]) : NULL;
    if (item->series != NO_PRODUCT) {
        attempt.maker = app_step_job_new(&campaign->workflow, &steps[item->step],
                                         app_subject_of(configuration), campaign->job);
        attempt.maker->job.lattice = configuration->lattice;
    }
    const bool done = do_work(&attempt);
    gather_warnings(&attempt);
    const step_set unserved = app_team_keeps_books(campaign) ? keep_results(&attempt) | followers : 0;
    if (!done && unserved)
        app_results_fail(configuration, unserved, &job_of(&attempt)->failure);
    for (int i = 0; i < MAX_WORKFLOW_STEPS; i++) {
        json_decref(attempt.reports[i]);
        app_step_job_free(attempt.steps[i]);
    }
    app_step_job_free(attempt.maker);
    return done;
}

static lattask_status run_piece(void *context)
{
    struct piece *const piece = context;
    struct campaign *const campaign = piece->configuration->campaign;
    const struct item *const item = &campaign->plan.items[piece->item];
    if (!app_team_goes_on(campaign))
        return NODE_FAILED;
    return !(item->serves & piece->configuration->claim.to_do) || work_on(piece, item) ? LATTASK_OK
                                                                                       : NODE_FAILED;
}

static void release_piece(void *context)
{
    struct piece *const piece = context;
    app_work_release(&piece->configuration->campaign->plan, piece->item, piece->configuration->products);
    json_decref(piece->warnings);
    piece->warnings = NULL;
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
        node.run = run_piece;
        node.release = release_piece;
        node.context = configuration->pieces ? &configuration->pieces[i] : NULL;
        node.after_count = 1 + item->after_count;
        node.after = after;
        node.bytes = costs[i].bytes;
        node.kept_bytes = costs[i].kept_bytes;
        fine = app_job_try(job, lattask_graph_add(graph, &node, NULL));
    }
    return fine;
}
