#include "campaign.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "claims.h"
#include "dealer.h"
#include "makers.h"
#include "nodes.h"
#include "sizing.h"
#include "steps/gauge/files.h"
#include "team.h"
#include "workflow/reading/step.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void app_configuration_fail(struct configuration *configuration, struct step_list steps, const char *message)
{
    struct campaign *const campaign = configuration->campaign;
    json_t *const names = app_step_names(&campaign->workflow, steps);
    pthread_mutex_lock(&campaign->lock);
    if (!configuration->failures)
        configuration->failures = json_array();
    json_array_append_new(configuration->failures,
                          json_pack("{s:s, s:o, s:o}", "configuration", configuration->name, "steps", names,
                                    "message", app_json_text(message)));
    pthread_mutex_unlock(&campaign->lock);
    app_progress_warn(campaign->job->progress, configuration->name, "%s", message);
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
    if (campaign->team.size > 1)
        return;
    campaign->stopping = true;
    if (campaign->moving_chains == 0)
        lattask_interrupt(campaign->job->runtime);
}

static bool is_of_listed_chain(const struct configuration *configuration)
{
    const struct workflow *const workflow = &configuration->campaign->workflow;
    const size_t number = (size_t)(configuration - configuration->campaign->configurations);
    bool found = false;
    for (size_t i = 0; i < workflow->chain_count; i++)
        found |= number >= workflow->chains[i].first &&
                 number < workflow->chains[i].first + workflow->chains[i].count;
    return found;
}

/* `reader` is the job of any step that reads. */
static void read_header(struct configuration *configuration, struct job *reader)
{
    struct campaign *const campaign = configuration->campaign;
    if (configuration->maker) {
        memcpy(configuration->dims, configuration->maker->generator.dims, sizeof configuration->dims);
        return;
    }
    lattask_gauge_file *file = NULL;
    app_progress_say(campaign->job->progress, "opening %s", configuration->path);
    reader->failure.status = STATUS_DONE;
    if (!app_job_open(reader, configuration->path, &file) && is_of_listed_chain(configuration))
        app_failure_advise(&reader->failure, "remove it, and the run makes it again");
    if (app_group_share(app_team(campaign), &reader->failure))
        memcpy(configuration->dims, lattask_gauge_file_describe(file)->dims, sizeof configuration->dims);
    else
        app_configuration_fail(configuration, campaign->workflow.order, reader->failure.message);
    lattask_gauge_file_close(file);
}

static void read_headers(struct campaign *campaign)
{
    const struct workflow *const workflow = &campaign->workflow;
    struct step_job *const reader = app_step_job_new(workflow, &workflow->steps[workflow->order.each[0]],
                                                     ANY_CONFIGURATION, campaign->job);
    for (size_t i = 0; i < campaign->count; i++) {
        struct configuration *const configuration = &campaign->configurations[i];
        app_configuration_describe(configuration, &(struct failure){0});
        app_fingerprint_recall(configuration->input,
                               json_object_get(workflow->fingerprints, configuration->path));
        if (app_team_answers_for(configuration) && app_team_goes_on(campaign))
            read_header(configuration, &reader->job);
    }
    app_step_job_free(reader);
    app_team_share_extents(campaign);
}

static int64_t largest_volume(const struct campaign *campaign)
{
    int64_t largest = 0;
    for (size_t i = 0; i < campaign->count; i++) {
        const int *const dims = campaign->configurations[i].dims;
        const int64_t volume = (int64_t)dims[0] * dims[1] * dims[2] * dims[3];
        largest = volume > largest ? volume : largest;
    }
    return largest;
}

bool app_campaign_prepare(struct campaign *campaign, int width, double bytes)
{
    struct job *const job = campaign->job;
    campaign->count = json_array_size(campaign->workflow.configurations);
    campaign->configurations = app_new(campaign->count, sizeof *campaign->configurations);
    for (size_t i = 0; i < campaign->count; i++) {
        const struct subject subject = app_workflow_subject(&campaign->workflow, i);
        campaign->configurations[i] = (struct configuration){campaign, subject.path, .name = subject.name};
    }
    if (!app_makers_open(campaign))
        return false;
    read_headers(campaign);
    lattask_campaign_options options = LATTASK_CAMPAIGN_OPTIONS;
    options.volume = largest_volume(campaign);
    options.bytes = bytes;
    /* A user's step may take locks, or call MPI, in ways that need one order on all ranks. */
    options.width = width == 0 && campaign->team.size > 1 && campaign->workflow.kinds.last ? 1 : width;
    lattask_runtime_options placement = app_job_runtime_options(job);
    placement.group_size = (size_t)campaign->team.size;
    if (!app_job_try(job, lattask_campaign_streams(&options, &placement.streams)) ||
        !app_job_start_runtime(job, &placement))
        return false;
    if (lattask_runtime_describe(job->runtime)->gpus == 0 && !app_is_guest(job->host))
        mallopt(M_MMAP_THRESHOLD, 1 << 17); /* freed fields would otherwise stay in the heap of each thread */

    lattask_graph_options *const graph = &campaign->graph_options;
    *graph = (lattask_graph_options)LATTASK_GRAPH_OPTIONS;
    return app_job_try(job, lattask_campaign_budget(job->runtime, &options, 0, graph)) &&
           app_makers_equip(campaign) && app_size_campaign(campaign) &&
           app_job_try(job,
                       lattask_campaign_budget(job->runtime, &options, app_least_bytes(campaign), graph));
}

static size_t count_elsewhere(const struct campaign *campaign)
{
    size_t count = 0;
    for (size_t i = 0; i < campaign->count; i++)
        count += campaign->configurations[i].claim.elsewhere;
    return count;
}

static void count_places(struct campaign *campaign)
{
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++) {
        lattask_job_place place = {.size = sizeof place};
        lattask_worker worker = {.size = sizeof worker};
        if (each->computed > 0 && lattask_graph_place(campaign->graph, each->graph_job, &place) &&
            lattask_worker_describe(campaign->job->runtime, place.worker, &worker)) {
            campaign->placed.on_gpus += worker.is_gpu;
            campaign->placed.on_cores += !worker.is_gpu;
            campaign->placed.taken_over += place.finisher >= 0;
        }
    }
}

static bool run_graph(struct campaign *campaign)
{
    struct job *const job = campaign->job;
    bool fine = app_job_try(job, lattask_graph_create(job->runtime, &campaign->graph)) &&
                app_add_all_nodes(campaign, campaign->graph);
    if (fine) {
        const lattask_status status = lattask_graph_run(campaign->graph, &campaign->graph_options);
        fine = status == NODE_FAILED || status == LATTASK_ERROR_INTERRUPTED || app_job_try(job, status);
        count_places(campaign);
    }
    lattask_graph_free(campaign->graph);
    campaign->graph = NULL;
    return fine;
}

static bool any_is_put_off(const struct campaign *campaign)
{
    bool any = false;
    for (size_t i = 0; i < campaign->count; i++)
        any |= campaign->configurations[i].claim.put_off;
    return any;
}

static void work_until_done(struct campaign *campaign)
{
    const struct timespec pause = {.tv_nsec = 200000000};
    while (app_team_goes_on(campaign) && run_graph(campaign)) {
        if (any_is_put_off(campaign))
            continue;
        if (count_elsewhere(campaign) == 0)
            break;
        app_progress_announce(campaign->job->progress, "waiting for %zu configurations that other jobs have",
                              count_elsewhere(campaign));
        nanosleep(&pause, NULL);
    }
}

bool app_campaign_work(struct campaign *campaign)
{
    if (app_dealer_open(campaign))
        work_until_done(campaign);
    app_group_settle(app_team(campaign), &campaign->job->failure, false);
    app_dealer_close(campaign);
    app_team_report(campaign);
    return campaign->job->failure.status == STATUS_DONE;
}

void app_campaign_free(struct campaign *campaign)
{
    for (size_t i = 0; i < campaign->count; i++) {
        free(campaign->configurations[i].pieces);
        free(campaign->configurations[i].products);
        free(campaign->configurations[i].to_do);
        free(campaign->configurations[i].spared);
        free(campaign->configurations[i].inherited);
        free(campaign->configurations[i].marked);
        json_decref(campaign->configurations[i].failures);
        json_decref(campaign->configurations[i].replaced);
        json_decref(campaign->configurations[i].input);
    }
    free(campaign->configurations);
    app_makers_free(campaign);
    app_sizings_free(campaign);
    app_locks_close(&campaign->locks);
    app_workflow_free(&campaign->workflow);
}
