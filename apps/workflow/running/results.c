#include "results.h"

#include "outputs.h"
#include "replacing.h"
#include "workflow/reading/warnings.h"
#include "workflow/store/store.h"

#include <stdlib.h>
#include <unistd.h>

static bool fill_probe(FILE *file, void *filled)
{
    enum { BYTES = 1 << 16 };
    *(bool *)filled = fprintf(file, "%*s", BYTES, "") == BYTES && fflush(file) == 0;
    return false; /* so that it is never put in place */
}

static bool folder_has_room(const struct campaign *campaign)
{
    char *const path = app_path_within(campaign->folder, INDEX_FILE);
    bool filled = false;
    lattask_output_write(path, fill_probe, &filled);
    free(path);
    return filled;
}

void app_results_fail(struct configuration *configuration, struct step_list steps,
                      const struct failure *failure)
{
    struct campaign *const campaign = configuration->campaign;
    if (campaign->stopping)
        return;
    app_configuration_fail(configuration, steps, failure->message);
    if (!app_campaign_only_reads(campaign) && !folder_has_room(campaign)) {
        campaign->folder_is_full = true;
        app_campaign_stop(campaign, "since the output folder takes no more");
    }
}

static int step_of(const struct configuration *configuration, const struct step_job *job)
{
    return (int)(job->step - configuration->campaign->workflow.steps);
}

struct step_job *app_results_job(const struct configuration *configuration, const struct step *step)
{
    const struct campaign *const campaign = configuration->campaign;
    struct step_job *const job =
        app_step_job_new(&campaign->workflow, step, app_subject_of(configuration), campaign->job);
    job->job.lattice = configuration->lattice;
    app_step_job_place(job, campaign->folder);
    job->ledger.is_read_only = app_campaign_only_reads(campaign);
    job->ledger.inherits_attempt = configuration->inherited[step_of(configuration, job)];
    return job;
}

/* For free(). */
static char *mark_of(const struct configuration *configuration, const struct step *step)
{
    return app_store_mark_path(configuration->campaign->folder, configuration->name, step->name);
}

static void remove_mark(const struct configuration *configuration, const struct step *step)
{
    char *const mark = mark_of(configuration, step);
    unlink(mark);
    free(mark);
}

static bool mark(struct configuration *configuration, struct step_job *job)
{
    char *const path = mark_of(configuration, job->step);
    bool done = true;
    if (app_outputs_exist(job) && !app_path_is_taken(path)) {
        json_t *const content = app_json_stored(STORE_SCHEMA);
        json_object_set(content, "recipe", job->step->recipe);
        done = app_job_try(&job->job, app_json_save(content, path));
        json_decref(content);
        configuration->marked[step_of(configuration, job)] = true;
    }
    free(path);
    return done;
}

bool app_results_prepare(struct configuration *configuration, const struct step *step)
{
    struct step_job *const job = app_results_job(configuration, step);
    char *const folder = app_path_within(configuration->campaign->folder, configuration->name);
    char *const path =
        app_store_result_path(configuration->campaign->folder, configuration->name, step->name);
    const bool fine = job->job.failure.status == STATUS_DONE && app_job_make_directory(&job->job, folder) &&
                      app_job_check_writable(&job->job, path) && app_outputs_prepare(job) &&
                      mark(configuration, job);
    if (!fine)
        app_results_fail(configuration, ONLY_STEP(step_of(configuration, job)), &job->job.failure);
    free(path);
    free(folder);
    app_step_job_free(job);
    return fine;
}

void app_results_abandon(const struct configuration *configuration, const struct step_job *job)
{
    if (configuration->marked[step_of(configuration, job)] && json_array_size(job->job.written) == 0)
        remove_mark(configuration, job->step);
}

void app_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                       double seconds, const json_t *warnings)
{
    struct campaign *const campaign = configuration->campaign;
    const struct failure *const own = &job->job.failure;
    const struct step_list step = ONLY_STEP(step_of(configuration, job));
    json_t *const run = app_job_describe_run(&job->job, seconds);
    json_t *const provenance = app_json_stored(STORE_SCHEMA);
    json_object_update_new(provenance,
                           json_pack("{s:O, s:O, s:o, s:o*}", "input", configuration->input, "recipe",
                                     job->step->recipe, "files", app_outputs_list(job), "failure",
                                     own->status != STATUS_DONE ? app_json_text(own->message) : NULL));
    json_object_set_new(provenance, "warnings", json_deep_copy(job->step->warnings));
    app_warnings_add(json_object_get(provenance, "warnings"), warnings);
    app_warnings_add(json_object_get(provenance, "warnings"), job->progress.warnings);
    if (json_array_size(job->job.solves) > 0)
        json_object_set(provenance, "solves", job->job.solves);
    json_object_set_new(run, "provenance", provenance);
    json_object_set_new(report, "run", run);

    struct failure failure = {0};
    const bool saved = app_result_replace(configuration, job->step, report, &failure);
    if (saved)
        remove_mark(configuration, job->step);
    if (!saved) {
        app_results_fail(configuration, step, &failure);
    } else if (own->status != STATUS_DONE) {
        app_configuration_fail(configuration, step, own->message);
    } else {
        pthread_mutex_lock(&campaign->lock);
        configuration->computed++;
        pthread_mutex_unlock(&campaign->lock);
    }
}
