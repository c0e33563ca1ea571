#include "nodes.h"

#include "assessment.h"
#include "cli/fingerprint.h"
#include "gauge/files.h"
#include "results.h"
#include "team.h"
#include "warnings.h"

static bool claim(struct configuration *configuration)
{
    const struct campaign *const campaign = configuration->campaign;
    struct claim *const claim = &configuration->claim;
    if (app_team_keeps_books(campaign)) {
        *claim = (struct claim){true, .elsewhere = !app_lock(&campaign->locks, configuration->name)};
        if (!claim->elsewhere)
            app_assess(configuration);
    }
    app_team_follow(campaign, claim, sizeof *claim);
    return claim->assessed;
}

static void give_up_claim(struct configuration *configuration)
{
    struct campaign *const campaign = configuration->campaign;
    if (!configuration->claim.tried || configuration->claim.elsewhere || !app_team_keeps_books(campaign))
        return;
    app_unlock(&campaign->locks, configuration->name);
    pthread_mutex_lock(&campaign->lock);
    app_progress_announce(campaign->job->progress, "%zu of %zu configurations have ended", ++campaign->ended,
                          campaign->count);
    pthread_mutex_unlock(&campaign->lock);
}

static const struct piece *piece_before(const struct piece *piece, int which)
{
    return &piece->configuration->pieces[piece->item->after[which]];
}

static bool read_gauge(struct piece *piece, struct job *job)
{
    const struct configuration *const configuration = piece->configuration;
    app_job_read(job, configuration->path, &piece->gauge, &piece->header);
    app_team_settle(configuration->campaign, &job->failure);
    if (job->failure.status == STATUS_DONE && app_team_keeps_books(configuration->campaign) &&
        !app_file_matches(configuration->path, configuration->input, &configuration->campaign->stopping))
        app_failure_set(&job->failure, STATUS_FAILED, "%s changed while it was read", configuration->path);
    return app_team_share(configuration->campaign, &job->failure);
}

static bool build_links(struct piece *piece, struct job *job)
{
    lattask_field *const gauge = piece_before(piece, AFTER_FIELD)->gauge;
    app_job_try_on(job, piece->configuration->path,
                   lattask_staggered_create(gauge, &piece->item->links, &piece->links));
    app_team_settle(piece->configuration->campaign, &job->failure);
    return job->failure.status == STATUS_DONE;
}

static void gather_supply(struct piece *piece, struct supply *supply)
{
    const struct item *const item = piece->item;
    app_plan_supply(&piece->configuration->campaign->plan, item, supply);
    supply->gauge = piece_before(piece, AFTER_FIELD)->gauge;
    supply->header = piece_before(piece, AFTER_FIELD)->header;
    for (int k = 0; k < supply->link_count; k++)
        supply->links[k].links = piece_before(piece, AFTER_LINKS + k)->links;
    if (item->serves & ~item->steps & piece->configuration->claim.to_do)
        supply->leave = &piece->gauge;
}

static void place_results(struct configuration *configuration, struct step_job *first)
{
    struct step_job *job = first;
    do
        app_results_place(configuration, job);
    while ((job = app_twin_of(job)) != NULL);
}

/* Without results that are wanted, it only makes the field again for the steps that follow. */
static bool take_steps(struct piece *piece, struct step_job *first, bool for_results)
{
    struct configuration *const configuration = piece->configuration;
    struct supply supply;
    gather_supply(piece, &supply);
    if (for_results)
        place_results(configuration, first);

    const double start = app_wall_seconds();
    first->job.supply = &supply;
    json_t *const report = first->step->command->run(&first->job);
    first->job.supply = NULL;
    const double seconds = app_wall_seconds() - start;
    app_team_settle(configuration->campaign, &first->job.failure);
    const bool stores = for_results && app_team_keeps_books(configuration->campaign);
    for (struct step_job *job = first; stores && job; job = app_twin_of(job)) {
        if (report)
            app_results_store(configuration, job, job == first ? report : job->job.twin_report, seconds,
                              piece->warnings);
        else
            app_results_abandon(configuration, job);
    }
    json_decref(report);
    return report != NULL;
}

static bool work_on(struct piece *piece)
{
    struct configuration *const configuration = piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    const struct item *const item = piece->item;
    const step_set followers = item->serves & ~item->steps & configuration->claim.to_do;
    step_set wanted = item->steps & configuration->claim.to_do;
    if (app_team_keeps_books(campaign))
        wanted = app_results_prepare(configuration, wanted);
    app_team_follow(campaign, &wanted, sizeof wanted);
    if (!wanted && !followers)
        return true;
    struct step_job *const job = app_step_jobs_new(
        &campaign->workflow, wanted ? wanted : app_only(item->step), app_subject_of(configuration),
        wanted ? FOR_RESULT : FOR_FIELD, campaign->job, configuration->lattice);
    piece->warnings = json_incref(job->progress.warnings);
    if (item->kind != ITEM_READ)
        app_warnings_add(piece->warnings, piece_before(piece, AFTER_FIELD)->warnings);
    bool done = false;
    if (item->kind == ITEM_STEPS)
        done = take_steps(piece, job, wanted != 0);
    else
        done = item->kind == ITEM_READ ? read_gauge(piece, &job->job) : build_links(piece, &job->job);
    if (!done && app_team_keeps_books(campaign))
        app_results_fail(configuration, wanted | followers, &job->job.failure);
    app_step_job_free(job);
    return done;
}

lattask_status app_piece_run(void *context)
{
    struct piece *const piece = context;
    if (!app_team_goes_on(piece->configuration->campaign))
        return NODE_FAILED;
    if (piece->item->kind == ITEM_CLAIM)
        return claim(piece->configuration) ? LATTASK_OK : NODE_FAILED;
    return !(piece->item->serves & piece->configuration->claim.to_do) || work_on(piece) ? LATTASK_OK
                                                                                        : NODE_FAILED;
}

void app_piece_release(void *context)
{
    struct piece *const piece = context;
    if (piece->item->kind == ITEM_CLAIM)
        give_up_claim(piece->configuration);
    lattask_field_free(piece->gauge);
    lattask_staggered_free(piece->links);
    json_decref(piece->header);
    json_decref(piece->warnings);
    *piece = (struct piece){piece->configuration, .item = piece->item};
}
