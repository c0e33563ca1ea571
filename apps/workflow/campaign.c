#include "campaign.h"

#include "cli/fingerprint.h"
#include "cli/memory.h"
#include "nodes.h"
#include "step.h"
#include "steps/gauge/files.h"
#include "steps/work.h"
#include "team.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void app_configuration_fail(struct configuration *configuration, step_set steps, const char *message)
{
    struct campaign *const campaign = configuration->campaign;
    json_t *const names = app_step_names(&campaign->workflow, steps);
    pthread_mutex_lock(&campaign->lock);
    if (!configuration->failures)
        configuration->failures = json_array();
    json_array_append_new(configuration->failures,
                          json_pack("{s:s, s:o, s:o}", "configuration", configuration->name, "steps", names,
                                    "message", app_json_text(message)));
    configuration->failed |= steps;
    pthread_mutex_unlock(&campaign->lock);
    app_progress_warn(campaign->job->progress, configuration->name, message);
}

void app_configuration_describe(struct configuration *configuration, struct failure *failure)
{
    json_t *const earlier = configuration->input;
    configuration->input = app_fingerprint_begin(configuration->path, configuration->name, failure);
    json_object_set(configuration->input, "lattice",
                    json_object_get(configuration->campaign->workflow.lattice, "text"));
    app_fingerprint_recall(configuration->input, earlier);
    json_decref(earlier);
}

json_t *app_campaign_failures(const struct campaign *campaign)
{
    json_t *const failures = json_array();
    for (size_t i = 0; i < campaign->count; i++)
        json_array_extend(failures, campaign->configurations[i].failures);
    return failures;
}

void app_campaign_stop(struct campaign *campaign, const char *reason)
{
    if (!campaign->stop_reason)
        campaign->stop_reason = reason;
    if (campaign->teamwork == SPREAD)
        return;
    campaign->stopping = true;
    lattask_interrupt(campaign->job->runtime);
}

/* `reader` is the job of any step that reads. */
static void read_header(struct configuration *configuration, struct job *reader)
{
    struct campaign *const campaign = configuration->campaign;
    lattask_gauge_file *file = NULL;
    app_progress_say(campaign->job->progress, "opening %s", configuration->path);
    reader->failure.status = STATUS_DONE;
    app_job_open(reader, configuration->path, &file);
    if (app_team_share(campaign, &reader->failure))
        memcpy(configuration->dims, lattask_gauge_file_describe(file)->dims, sizeof configuration->dims);
    else
        app_configuration_fail(configuration, app_all_steps(&campaign->workflow), reader->failure.message);
    lattask_gauge_file_close(file);
}

/* Returns the largest volume. */
static int64_t read_headers(struct campaign *campaign)
{
    const struct workflow *const workflow = &campaign->workflow;
    struct step_job *const reader =
        app_step_job_new(workflow, &workflow->steps[workflow->order[0]], ANY_CONFIGURATION, campaign->job);
    int64_t largest = 0;
    for (size_t i = 0; i < campaign->count; i++) {
        struct configuration *const configuration = &campaign->configurations[i];
        const struct subject subject = app_workflow_subject(workflow, i);
        *configuration = (struct configuration){campaign, subject.path, .name = subject.name};
        app_configuration_describe(configuration, &(struct failure){0});
        app_fingerprint_recall(configuration->input, json_object_get(workflow->fingerprints, subject.path));
        if (app_team_works_on(campaign, i) && app_team_goes_on(campaign))
            read_header(configuration, &reader->job);
        const int *const dims = configuration->dims;
        const int64_t volume = (int64_t)dims[0] * dims[1] * dims[2] * dims[3];
        largest = volume > largest ? volume : largest;
    }
    app_step_job_free(reader);
    return largest;
}

/* Every item follows the claim, so that the lock is held until all have ended. */
static bool add_nodes(struct configuration *configuration, const lattask_cost *costs, lattask_graph *graph)
{
    struct job *const job = configuration->campaign->job;
    const struct plan *const plan = &configuration->campaign->plan;
    lattask_node node = LATTASK_NODE;
    node.run = app_claim_run;
    node.release = app_claim_release;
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

static void make_plan(struct campaign *campaign)
{
    const struct workflow *const workflow = &campaign->workflow;
    for (const int *number = workflow->order; number < workflow->order + workflow->step_count; number++) {
        const struct step *const step = &workflow->steps[*number];
        struct step_job *const job = app_step_job_new(workflow, step, ANY_CONFIGURATION, campaign->job);
        app_plan_add_step(&campaign->plan, *number, step->command->step, &job->job, step->from);
        app_step_job_free(job);
    }
    app_plan_complete(&campaign->plan);
}

/* Fails, with a line of the workflow, where a step does not suit the lattice. */
static bool estimate_plan(const struct campaign *campaign, lattask_lattice *lattice, lattask_cost *costs)
{
    const struct workflow *const workflow = &campaign->workflow;
    struct step_job *steps[MAX_WORKFLOW_STEPS];
    struct job *jobs[MAX_WORKFLOW_STEPS] = {0};
    const int count = workflow->step_count;
    for (int i = 0; i < count; i++) {
        steps[i] = app_step_job_new(workflow, &workflow->steps[i], ANY_CONFIGURATION, campaign->job);
        jobs[i] = &steps[i]->job;
        jobs[i]->lattice = lattice;
    }
    const bool fine = app_plan_estimate(&campaign->plan, jobs, costs);
    for (int i = 0; i < count; i++) {
        if (jobs[i]->failure.status != STATUS_DONE)
            app_step_blame(workflow, steps[i], &campaign->job->failure);
        app_step_job_free(steps[i]);
    }
    return fine;
}

static void measure(struct sizing *sizing, struct configuration *model, const int *tiles)
{
    struct campaign *const campaign = model->campaign;
    struct job *const job = campaign->job;
    lattask_lattice *lattice = NULL;
    lattask_graph *graph = NULL;
    if (app_job_make_lattice(job, sizing->dims, tiles, &lattice) &&
        estimate_plan(campaign, lattice, sizing->costs) &&
        app_job_try(job, lattask_graph_create(job->runtime, &graph)) &&
        add_nodes(model, sizing->costs, graph))
        sizing->least_bytes = lattask_graph_least_bytes(graph);
    if (sizing->least_bytes > campaign->graph_options.bytes)
        app_failure_set(&job->failure, STATUS_FAILED,
                        "out of memory: %s needs %.3g GB on %dx%dx%dx%d, and may take %.3g GB",
                        campaign->workflow.path, 1e-9 * sizing->least_bytes, sizing->dims[0], sizing->dims[1],
                        sizing->dims[2], sizing->dims[3], 1e-9 * campaign->graph_options.bytes);
    app_team_share(campaign, &job->failure);
    sizing->failure = job->failure;
    job->failure.status = STATUS_DONE;
    lattask_graph_free(graph);
    if (!job->lattice)
        job->lattice = lattice; /* for the report's tiles */
    else
        lattask_lattice_free(lattice);
}

static const struct sizing *sizing_for(struct configuration *configuration, const int *tiles)
{
    struct campaign *const campaign = configuration->campaign;
    struct sizing **link = &campaign->sizings;
    while (*link && memcmp((*link)->dims, configuration->dims, sizeof configuration->dims) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = app_new(1, sizeof **link);
        memcpy((*link)->dims, configuration->dims, sizeof configuration->dims);
        (*link)->costs = app_new((size_t)campaign->plan.item_count, sizeof(lattask_cost));
        measure(*link, configuration, tiles);
    }
    return *link;
}

static bool equip(struct configuration *configuration, const struct sizing *sizing, const int *tiles)
{
    struct campaign *const campaign = configuration->campaign;
    if (sizing->failure.status != STATUS_DONE) {
        app_configuration_fail(configuration, app_all_steps(&campaign->workflow), sizing->failure.message);
        return true;
    }
    configuration->sizing = sizing;
    configuration->pieces = app_new((size_t)campaign->plan.item_count, sizeof *configuration->pieces);
    for (int i = 0; i < campaign->plan.item_count; i++)
        configuration->pieces[i] = (struct piece){configuration, .item = i};
    configuration->products = app_new((size_t)campaign->plan.product_count, sizeof *configuration->products);
    return app_job_make_lattice(campaign->job, configuration->dims, tiles, &configuration->lattice);
}

/* Extents that the workflow does not suit fail alone, unless there are no others. */
static bool size_all(struct campaign *campaign, const int *tiles)
{
    struct configuration *const first = campaign->configurations, *const end = first + campaign->count;
    bool any_fits = false;
    for (struct configuration *configuration = first; configuration < end; configuration++)
        if (configuration->dims[0] > 0)
            any_fits |= sizing_for(configuration, tiles)->failure.status == STATUS_DONE;
    if (!any_fits && campaign->sizings) {
        campaign->job->failure = campaign->sizings->failure;
        return false;
    }
    for (struct configuration *configuration = first; configuration < end; configuration++)
        if (configuration->dims[0] > 0 && !equip(configuration, sizing_for(configuration, tiles), tiles))
            return false;
    return true;
}

static double least_bytes_of(const struct campaign *campaign)
{
    double largest = 0;
    for (const struct sizing *sizing = campaign->sizings; sizing; sizing = sizing->next)
        largest = fmax(largest, sizing->failure.status == STATUS_DONE ? sizing->least_bytes : 0);
    return largest;
}

bool app_campaign_prepare(struct campaign *campaign, int width, double bytes)
{
    struct job *const job = campaign->job;
    make_plan(campaign);
    campaign->count = json_array_size(campaign->workflow.configurations);
    campaign->configurations = app_new(campaign->count, sizeof *campaign->configurations);
    lattask_campaign_options options = LATTASK_CAMPAIGN_OPTIONS;
    options.volume = read_headers(campaign);
    options.configurations = campaign->count;
    options.bytes = bytes;
    options.width = campaign->teamwork == SPREAD ? 1 : width;
    lattask_runtime_options placement = app_job_runtime_options(job);
    placement.ranks_apart = campaign->ranks_apart;
    if (!app_job_try(job, lattask_campaign_streams(&options, &placement.streams)) ||
        !app_job_start_runtime(job, &placement))
        return false;
    if (lattask_runtime_describe(job->runtime)->gpus == 0)
        mallopt(M_MMAP_THRESHOLD, 1 << 17); /* freed fields would otherwise stay in the heap of each thread */

    int tiles[2];
    lattask_graph_options *const graph = &campaign->graph_options;
    *graph = (lattask_graph_options)LATTASK_GRAPH_OPTIONS;
    return app_job_try(job, lattask_campaign_tiles(job->runtime, &options, tiles)) &&
           app_job_try(job, lattask_campaign_budget(job->runtime, &options, 0, graph)) &&
           size_all(campaign, tiles) &&
           app_job_try(job, lattask_campaign_budget(job->runtime, &options, least_bytes_of(campaign), graph));
}

static size_t count_elsewhere(const struct campaign *campaign)
{
    size_t count = 0;
    for (size_t i = 0; i < campaign->count; i++)
        count += campaign->configurations[i].claim.elsewhere;
    return count;
}

static bool run_graph(struct campaign *campaign)
{
    struct job *const job = campaign->job;
    lattask_graph *graph = NULL;
    bool fine = app_job_try(job, lattask_graph_create(job->runtime, &graph));
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++)
        fine = fine && (!each->sizing || (each->claim.tried && !each->claim.elsewhere) ||
                        add_nodes(each, each->sizing->costs, graph));
    if (fine) {
        const lattask_status status = lattask_graph_run(graph, &campaign->graph_options);
        fine = status == NODE_FAILED || status == LATTASK_ERROR_INTERRUPTED || app_job_try(job, status);
    }
    lattask_graph_free(graph);
    return fine;
}

bool app_campaign_work(struct campaign *campaign)
{
    const struct timespec pause = {.tv_nsec = 200000000};
    while (app_team_goes_on(campaign) && run_graph(campaign) && count_elsewhere(campaign) > 0) {
        app_progress_announce(campaign->job->progress, "waiting for %zu configurations that other jobs have",
                              count_elsewhere(campaign));
        nanosleep(&pause, NULL);
    }
    return campaign->job->failure.status == STATUS_DONE;
}

void app_campaign_free(struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->count; i++) {
        lattask_lattice_free(campaign->configurations[i].lattice);
        free(campaign->configurations[i].pieces);
        free(campaign->configurations[i].products);
        json_decref(campaign->configurations[i].failures);
        json_decref(campaign->configurations[i].replaced);
        json_decref(campaign->configurations[i].input);
    }
    for (struct sizing *sizing = campaign->sizings, *next = NULL; sizing; sizing = next) {
        next = sizing->next;
        free(sizing->costs);
        free(sizing);
    }
    free(campaign->configurations);
    app_plan_free(&campaign->plan);
    app_locks_close(&campaign->locks);
    app_workflow_free(&campaign->workflow);
}
