#include "assessment.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "extending.h"
#include "inputs.h"
#include "outputs.h"
#include "replacing.h"
#include "results.h"
#include "workflow/reading/recipe.h"
#include "workflow/store/store.h"

#include <stdlib.h>

static bool knows_only_sizes(const json_t *stored)
{
    return app_member_integer(stored, "schema") == SCHEMA_OF_SIZES;
}

/* Where that fails, the sizes serve until the next run. */
static void adopt_files(const struct configuration *configuration, const struct step *step, json_t *result)
{
    const struct campaign *const campaign = configuration->campaign;
    json_t *const provenance = app_provenance_of(result), *const files = json_object_get(provenance, "files");
    if (app_campaign_only_reads(campaign) || !knows_only_sizes(provenance) || json_array_size(files) == 0 ||
        !app_recipe_has_outputs_of(json_object_get(provenance, "recipe"), step))
        return;
    struct step_job *const job = app_results_job(configuration, step);
    char *const path = app_store_result_path(campaign->folder, configuration->name, step->name);
    if (app_outputs_adopt(job, files, &campaign->stopping)) {
        json_object_set_new(provenance, "schema", json_integer(STORE_SCHEMA));
        if (app_json_save(result, path) != LATTASK_OK)
            app_progress_warn(campaign->job->progress, configuration->name, "%s", lattask_error_message());
    }
    free(path);
    app_step_job_free(job);
}

static bool read_provenances(struct configuration *configuration, json_t *provenances[],
                             struct failure *failure)
{
    const struct campaign *const campaign = configuration->campaign;
    for (int i = 0; campaign->folder && i < campaign->workflow.step_count; i++) {
        const struct step *const step = &campaign->workflow.steps[i];
        json_t *result = NULL;
        if (!app_store_read_result(campaign->folder, configuration->name, step->name, &result, failure))
            return false;
        adopt_files(configuration, step, result);
        provenances[i] = json_incref(app_provenance_of(result));
        app_fingerprint_recall(configuration->input, json_object_get(provenances[i], "input"));
        json_decref(result);
    }
    return true;
}

static bool read_marks(struct configuration *configuration, struct failure *failure)
{
    const struct campaign *const campaign = configuration->campaign;
    bool fine = true;
    for (int i = 0; fine && campaign->folder && i < campaign->workflow.step_count; i++) {
        const struct step *const step = &campaign->workflow.steps[i];
        char *const path = app_store_mark_path(campaign->folder, configuration->name, step->name);
        json_t *mark = NULL;
        fine = app_store_read_note(path, &mark, failure);
        configuration->to_do[i] = mark || app_path_is_taken(path);
        configuration->inherited[i] =
            knows_only_sizes(mark) && app_recipe_answers(json_object_get(mark, "recipe"), step->recipe);
        json_decref(mark);
        free(path);
    }
    return fine;
}

static bool has_files(const struct configuration *configuration, const struct step *step,
                      const json_t *provenance)
{
    struct step_job *const job = app_results_job(configuration, step);
    const bool found =
        app_outputs_are_there(job, json_object_get(provenance, "files"), knows_only_sizes(provenance),
                              &configuration->campaign->stopping);
    app_step_job_free(job);
    return found;
}

static void judge(struct configuration *configuration, int number, const json_t *provenance)
{
    const struct step *const step = &configuration->campaign->workflow.steps[number];
    const char *const failure = app_member_text(provenance, "failure");
    const bool answers = app_result_answers(provenance, configuration, step);
    if (!answers || configuration->to_do[number] || !has_files(configuration, step, provenance))
        configuration->to_do[number] = true;
    else if (failure)
        app_configuration_fail(configuration, ONLY_STEP(number), failure);
}

/* Only a step that is to do needs its files, and none of the work is done for one that lacks them. */
static void check_inputs(struct configuration *configuration, int number)
{
    struct failure failure = {0};
    if (configuration->to_do[number] &&
        !app_inputs_check(configuration, &configuration->campaign->workflow.steps[number], &failure)) {
        configuration->to_do[number] = false;
        app_configuration_fail(configuration, ONLY_STEP(number), failure.message);
    }
}

static void find_work(struct configuration *configuration, json_t *const provenances[])
{
    const struct workflow *const workflow = &configuration->campaign->workflow;
    for (int i = 0; i < workflow->step_count; i++) {
        judge(configuration, i, provenances[i]);
        check_inputs(configuration, i);
        configuration->claim.due += configuration->to_do[i];
    }
    app_extending_plan(configuration, provenances);
    for (int i = 0; app_campaign_only_reads(configuration->campaign) && i < workflow->step_count; i++)
        if (provenances[i] && !app_result_answers(provenances[i], configuration, &workflow->steps[i]))
            app_note_replacement(configuration, &workflow->steps[i], provenances[i]);
}

void app_assess(struct configuration *configuration)
{
    struct campaign *const campaign = configuration->campaign;
    const int steps = campaign->workflow.step_count;
    struct failure failure = {0};
    json_t **const provenances = app_new((size_t)steps, sizeof(json_t *));
    app_configuration_describe(configuration, &failure);
    /* A job that ends meanwhile stores its result before it removes its mark. */
    bool fine = configuration->input && read_marks(configuration, &failure) &&
                read_provenances(configuration, provenances, &failure);

    /* A dry run stores none, and needs it only to compare. */
    bool needs_checksum = !app_campaign_only_reads(campaign);
    for (int i = 0; i < steps; i++)
        needs_checksum |= provenances[i] != NULL;
    fine = fine && (!needs_checksum || app_fingerprint_complete(configuration->input, configuration->path,
                                                                &campaign->stopping, &failure));
    configuration->claim.checksum = app_fingerprint_checksum(configuration->input);
    if (fine)
        find_work(configuration, provenances);
    for (int i = 0; i < steps; i++)
        json_decref(provenances[i]);
    free(provenances);
    if (!fine)
        app_results_fail(configuration, campaign->workflow.order, &failure);
    configuration->claim.assessed = fine;
}
