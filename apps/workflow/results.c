#include "results.h"

#include "cli/memory.h"
#include "input.h"
#include "outputs.h"
#include "recipe.h"
#include "store.h"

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

void app_results_fail(struct configuration *configuration, step_set steps, const struct failure *failure)
{
    struct campaign *const campaign = configuration->campaign;
    if (campaign->stopping)
        return;
    app_configuration_fail(configuration, steps, failure->message);
    if (campaign->locks.folder && !folder_has_room(campaign)) {
        campaign->folder_is_full = true;
        app_campaign_stop(campaign, "since the output folder takes no more");
    }
}

static step_set step_of(const struct configuration *configuration, const struct step_job *job)
{
    return app_only((int)(job->step - configuration->campaign->workflow.steps));
}

void app_results_place(const struct configuration *configuration, struct step_job *job)
{
    job->job.overwrites |= (configuration->claim.have_files & step_of(configuration, job)) != 0;
    char *const folder = app_path_within(configuration->campaign->folder, configuration->name);
    app_step_job_place(job, folder);
    free(folder);
}

static struct step_job *job_for(const struct configuration *configuration, const struct step *step)
{
    const struct campaign *const campaign = configuration->campaign;
    struct step_job *const job =
        app_step_job_new(&campaign->workflow, step, configuration->path, FOR_RESULT, campaign->job);
    app_results_place(configuration, job);
    return job;
}

static bool has_files(const struct configuration *configuration, const struct step *step, const json_t *files)
{
    struct step_job *const job = job_for(configuration, step);
    const bool found = app_outputs_are_there(job, files);
    app_step_job_free(job);
    return found;
}

/* For free(). While this file is there, the step's files may be of another attempt than its result. */
static char *mark_of(const struct configuration *configuration, const struct step *step)
{
    return app_format("%s/%s/.%s.unfinished", configuration->campaign->folder, configuration->name,
                      step->name);
}

static bool is_marked(const struct configuration *configuration, const struct step *step)
{
    char *const mark = configuration->campaign->folder ? mark_of(configuration, step) : NULL;
    const bool found = mark && access(mark, F_OK) == 0;
    free(mark);
    return found;
}

static void remove_mark(const struct configuration *configuration, const struct step *step)
{
    char *const mark = mark_of(configuration, step);
    unlink(mark);
    free(mark);
}

static bool read_provenances(struct configuration *configuration, json_t *provenances[],
                             struct failure *failure)
{
    const struct campaign *const campaign = configuration->campaign;
    for (int i = 0; campaign->folder && i < campaign->workflow.step_count; i++) {
        json_t *result = NULL;
        if (!app_store_read_result(campaign->folder, configuration->name, campaign->workflow.steps[i].name,
                                   &result, failure))
            return false;
        provenances[i] = json_incref(app_provenance_of(result));
        app_input_recall_checksum(configuration->input, json_object_get(provenances[i], "input"));
        json_decref(result);
    }
    return true;
}

/* An attempt that has not finished owns files only where it was to write them. */
static bool claim_unfinished_files(struct configuration *configuration, struct failure *failure)
{
    const struct workflow *const workflow = &configuration->campaign->workflow;
    bool fine = true;
    for (int i = 0; fine && configuration->campaign->folder && i < workflow->step_count; i++) {
        char *const path = mark_of(configuration, &workflow->steps[i]);
        json_t *mark = NULL;
        fine = app_store_read_mark(path, &mark, failure);
        if (mark && app_recipe_has_outputs_of(json_object_get(mark, "recipe"), &workflow->steps[i]))
            configuration->claim.have_files |= app_only(i);
        json_decref(mark);
        free(path);
    }
    return fine;
}

static void judge(struct configuration *configuration, int number, const json_t *provenance)
{
    const struct step *const step = &configuration->campaign->workflow.steps[number];
    const char *const failure = app_member_text(provenance, "failure");
    const json_t *const files = json_object_get(provenance, "files");
    const json_t *const recipe = json_object_get(provenance, "recipe");
    if (json_array_size(files) > 0 && app_recipe_has_outputs_of(recipe, step))
        configuration->claim.have_files |= app_only(number);
    if (is_marked(configuration, step) ||
        !app_input_same_content(json_object_get(provenance, "input"), configuration->input) ||
        !app_recipe_answers(recipe, step->recipe) || !has_files(configuration, step, files))
        configuration->claim.to_do |= app_only(number);
    else if (failure)
        app_configuration_fail(configuration, app_only(number), failure);
}

void app_results_assess(struct configuration *configuration)
{
    struct campaign *const campaign = configuration->campaign;
    const int steps = campaign->workflow.step_count;
    struct failure failure = {0};
    json_t *provenances[MAX_WORKFLOW_STEPS] = {0};
    json_decref(configuration->input);
    configuration->input = app_input_describe(configuration->path, &failure);
    bool fine = configuration->input && read_provenances(configuration, provenances, &failure) &&
                claim_unfinished_files(configuration, &failure);

    /* A dry run stores none, and needs it only to compare. */
    bool needs_checksum = campaign->locks.folder != NULL;
    for (int i = 0; i < steps; i++)
        needs_checksum |= provenances[i] != NULL;
    fine = fine && (!needs_checksum || app_input_checksum(configuration->input, configuration->path,
                                                          &campaign->stopping, &failure));
    for (int i = 0; i < steps; i++) {
        if (fine)
            judge(configuration, i, provenances[i]);
        json_decref(provenances[i]);
    }
    if (!fine)
        app_results_fail(configuration, campaign->plan.items->serves, &failure);
    configuration->claim.assessed = fine;
}

static char *path_of(const struct configuration *configuration, const struct step_job *job)
{
    return app_store_result_path(configuration->campaign->folder, configuration->name, job->step->name);
}

static bool mark(struct configuration *configuration, struct step_job *job)
{
    if (!app_outputs_exist(job) || is_marked(configuration, job->step))
        return true;
    char *const path = mark_of(configuration, job->step);
    json_t *const content = app_json_stored(STORE_SCHEMA);
    json_object_set(content, "recipe", job->step->recipe);
    const bool done = app_job_try(&job->job, app_json_save(content, path));
    json_decref(content);
    free(path);
    configuration->marked |= step_of(configuration, job);
    return done;
}

static bool prepare_step(struct configuration *configuration, const struct step *step)
{
    struct step_job *const job = job_for(configuration, step);
    char *const folder = app_path_within(configuration->campaign->folder, configuration->name);
    char *const path = path_of(configuration, job);
    const bool fine = job->job.failure.status == STATUS_DONE && app_job_make_directory(&job->job, folder) &&
                      app_job_check_writable(&job->job, path) && app_outputs_prepare(job) &&
                      mark(configuration, job);
    if (!fine)
        app_results_fail(configuration, step_of(configuration, job), &job->job.failure);
    free(path);
    free(folder);
    app_step_job_free(job);
    return fine;
}

step_set app_results_prepare(struct configuration *configuration, step_set steps)
{
    const struct workflow *const workflow = &configuration->campaign->workflow;
    for (int i = 0; i < workflow->step_count; i++)
        if (steps & app_only(i) && !prepare_step(configuration, &workflow->steps[i]))
            steps &= ~app_only(i);
    return steps;
}

void app_results_abandon(const struct configuration *configuration, const struct step_job *job)
{
    if (configuration->marked & step_of(configuration, job) && json_array_size(job->job.written) == 0)
        remove_mark(configuration, job->step);
}

void app_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                       double seconds)
{
    struct campaign *const campaign = configuration->campaign;
    const struct failure *const own = &job->job.failure;
    const step_set step = step_of(configuration, job);
    json_t *const run = app_job_describe_run(&job->job, seconds);
    json_t *const provenance = app_json_stored(STORE_SCHEMA);
    json_object_update_new(provenance,
                           json_pack("{s:O, s:O, s:o, s:o*}", "input", configuration->input, "recipe",
                                     job->step->recipe, "files", app_outputs_list(job), "failure",
                                     own->status != STATUS_DONE ? app_json_text(own->message) : NULL));
    json_object_set_new(run, "provenance", provenance);
    json_object_set_new(report, "run", run);

    char *const path = path_of(configuration, job);
    struct failure failure = {0};
    const bool saved = app_json_save(report, path) == LATTASK_OK;
    if (saved)
        remove_mark(configuration, job->step);
    if (!saved) {
        app_failure_set(&failure, STATUS_FAILED, "%s", lattask_error_message());
        app_results_fail(configuration, step, &failure);
    } else if (own->status != STATUS_DONE) {
        app_configuration_fail(configuration, step, own->message);
    } else {
        pthread_mutex_lock(&campaign->lock);
        configuration->computed |= step;
        pthread_mutex_unlock(&campaign->lock);
    }
    free(path);
}
