#include "nodes.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "extending.h"
#include "results.h"
#include "steps/work.h"
#include "team.h"
#include "workflow/reading/warnings.h"

#include <stdlib.h>

/* A piece while it runs. */
struct attempt {
    struct piece *piece;
    const struct item *item;
    struct step_job *maker; /* of its products, if it has any, or of a step that is only repeated */
    struct job *job;        /* the maker's, or else the one step's */
    double seconds;

    /* For each of the item's steps; NULL unless its result is to do, and can be kept */
    struct step_job **steps;
    json_t **reports;
};

static void check_file_unchanged(const struct configuration *configuration, struct failure *failure)
{
    if (failure->status == STATUS_DONE && app_team_keeps_books(configuration->campaign) &&
        !app_file_matches(configuration->path, configuration->input, &configuration->campaign->stopping))
        app_failure_set(failure, STATUS_FAILED, "%s changed while it was read", configuration->path);
    app_group_share(app_team(configuration->campaign), failure);
}

static bool do_work(struct attempt *attempt)
{
    const struct configuration *const configuration = attempt->piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    struct job **const jobs = app_new((size_t)attempt->item->steps.count, sizeof(struct job *));
    for (int i = 0; i < attempt->item->steps.count; i++)
        jobs[i] = attempt->steps[i] ? &attempt->steps[i]->job : NULL;
    const struct work work = {
        .plan = &campaign->plan,
        .item = attempt->piece->item,
        .configuration = configuration->name,
        .products = configuration->products,
        .to_do = configuration->to_do,
        .job = attempt->job,
        .jobs = jobs,
    };
    const double start = app_wall_seconds();
    const bool done = app_work_do(&work, attempt->reports);
    attempt->seconds = app_wall_seconds() - start;
    free(jobs);
    app_group_settle(app_team(campaign), &work.job->failure, false);
    if (app_item_reads_file(&campaign->plan, attempt->item))
        check_file_unchanged(configuration, &work.job->failure);
    return attempt->item->series != NO_PRODUCT ? work.job->failure.status == STATUS_DONE : done;
}

static void gather_warnings(const struct attempt *attempt)
{
    struct piece *const piece = attempt->piece;
    piece->warnings = json_array();
    for (int k = 0; k < attempt->item->after_count; k++)
        app_warnings_add(piece->warnings, piece->configuration->pieces[attempt->item->after[k]].warnings);
    if (attempt->item->series != NO_PRODUCT)
        app_warnings_add(piece->warnings, attempt->maker->progress.warnings);
}

/* Stores the reports, and lists the steps that have neither one nor a failure of their own. */
static void keep_results(struct attempt *attempt, struct step_list *unserved)
{
    struct configuration *const configuration = attempt->piece->configuration;
    for (int i = 0; i < attempt->item->steps.count; i++) {
        struct step_job *const step = attempt->steps[i];
        const int number = attempt->item->steps.each[i];
        if (step && attempt->reports[i]) {
            app_results_store(configuration, step, attempt->reports[i], attempt->seconds,
                              attempt->piece->warnings);
        } else if (step) {
            app_results_abandon(configuration, step);
            if (step->job.failure.status != STATUS_DONE)
                app_results_fail(configuration, ONLY_STEP(number), &step->job.failure);
            else
                app_list_add(unserved, number);
        }
    }
}

static bool is_wanted(const struct configuration *configuration, int step)
{
    return configuration->to_do[step] && !app_piece_of(configuration, step)->is_repeat;
}

/* A new list of the steps whose results need the item's products, or the propagators of a step that does. */
static struct step_list followers_of(const struct configuration *configuration, const struct item *item)
{
    const struct plan *const plan = &configuration->campaign->plan;
    bool *const follows = app_new((size_t)plan->order.count, sizeof *follows);
    for (const int *step = item->serves.each; step < item->serves.each + item->serves.count; step++) {
        follows[*step] = true;
        for (int i = 0; i < plan->steps[*step].takers.count; i++)
            follows[plan->steps[*step].takers.each[i]] = true;
    }
    for (int i = 0; i < item->steps.count; i++)
        follows[item->steps.each[i]] = false;
    struct step_list followers = {0};
    for (const int *step = plan->order.each; step < plan->order.each + plan->order.count; step++)
        if (follows[*step] && is_wanted(configuration, *step))
            app_list_add(&followers, *step);
    free(follows);
    return followers;
}

/* Returns whether any result is wanted. */
static bool open_steps(struct attempt *attempt)
{
    struct configuration *const configuration = attempt->piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    bool any = false;
    for (int i = 0; i < attempt->item->steps.count; i++) {
        const int number = attempt->item->steps.each[i];
        const struct step *const step = &campaign->workflow.steps[number];
        bool wanted = is_wanted(configuration, number) &&
                      (!app_team_keeps_books(campaign) || app_results_prepare(configuration, step));
        app_group_follow_first(app_team(campaign), &wanted, sizeof wanted);
        attempt->steps[i] = wanted ? app_results_job(configuration, step) : NULL;
        if (wanted)
            app_extending_begin(configuration, number, attempt->steps[i]);
        any |= wanted;
    }
    return any;
}

/* For an item that makes products, or a step whose own result is not wanted. */
static struct step_job *new_maker(const struct configuration *configuration, const struct item *item)
{
    struct step_job *const maker =
        app_results_job(configuration, &configuration->campaign->workflow.steps[item->step]);
    maker->job.is_repeat = item->series == NO_PRODUCT;
    if (maker->job.is_repeat)
        app_extending_begin(configuration, item->step, maker);
    return maker;
}

/* `unserved` comes with the followers. */
static bool make_attempt(struct attempt *attempt, struct step_list *unserved)
{
    struct configuration *const configuration = attempt->piece->configuration;
    const struct campaign *const campaign = configuration->campaign;
    struct step_job *worker = attempt->item->series == NO_PRODUCT ? attempt->steps[0] : NULL;
    if (!worker)
        worker = attempt->maker = new_maker(configuration, attempt->item);
    attempt->job = &worker->job;
    const bool done = do_work(attempt);
    gather_warnings(attempt);
    if (!app_team_keeps_books(campaign))
        return done;
    keep_results(attempt, unserved);
    if (!done && unserved->count > 0)
        app_results_fail(configuration, *unserved, &attempt->job->failure);
    return done;
}

/* Without results that are wanted, it only makes its products again for the steps that follow. */
static bool work_on(struct piece *piece, const struct item *item)
{
    const size_t count = (size_t)item->steps.count;
    struct attempt attempt = {piece, item, .steps = app_new(count, sizeof(struct step_job *)),
                              .reports = app_new(count, sizeof(json_t *))};
    struct step_list followers = followers_of(piece->configuration, item);
    const bool done = !(open_steps(&attempt) || followers.count > 0) || make_attempt(&attempt, &followers);
    for (size_t i = 0; i < count; i++) {
        json_decref(attempt.reports[i]);
        app_step_job_free(attempt.steps[i]);
    }
    app_step_job_free(attempt.maker);
    free(attempt.reports);
    free(attempt.steps);
    free(followers.each);
    return done;
}

/* The costly products serve only to solve. */
bool app_piece_is_needed(const struct piece *piece)
{
    const struct configuration *const configuration = piece->configuration;
    const struct plan *const plan = &configuration->campaign->plan;
    const struct item *const item = &plan->items[piece->item];
    const bool is_costly = item->series != NO_PRODUCT && plan->products[item->series].key.type->is_costly;
    for (const int *step = item->serves.each; step < item->serves.each + item->serves.count; step++)
        if (configuration->to_do[*step] && !(is_costly && configuration->spared[*step]))
            return true;
    return false;
}

lattask_status app_piece_run(void *context)
{
    struct piece *const piece = context;
    struct campaign *const campaign = piece->configuration->campaign;
    if (!app_team_goes_on(campaign))
        return NODE_FAILED;
    return !app_piece_is_needed(piece) || work_on(piece, &campaign->plan.items[piece->item]) ? LATTASK_OK
                                                                                             : NODE_FAILED;
}

void app_piece_release(void *context)
{
    struct piece *const piece = context;
    app_work_release(&piece->configuration->campaign->plan, piece->item, piece->configuration->products);
    json_decref(piece->warnings);
    piece->warnings = NULL;
}
