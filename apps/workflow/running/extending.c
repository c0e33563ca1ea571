#include "extending.h"

#include "outputs.h"
#include "replacing.h"
#include "results.h"
#include "steps/quarks/reuse/handed.h"
#include "team.h"
#include "workflow/reading/recipe.h"
#include "workflow/store/store.h"

#include <stdlib.h>
#include <string.h>

static bool may_extend(const struct configuration *configuration, const struct step *step,
                       const json_t *provenance)
{
    return provenance && step->command->step->count_solves && app_result_is_of(provenance, configuration) &&
           app_recipe_has_parts_of(json_object_get(provenance, "recipe"), step);
}

/* An attempt under schema 1 may have left other files of the same sizes. */
static bool has_doubtful_files(const struct configuration *configuration, const struct step *step)
{
    char *const path = app_store_mark_path(configuration->campaign->folder, configuration->name, step->name);
    json_t *mark = NULL;
    app_store_read_note(path, &mark, &(struct failure){0});
    const bool is_doubtful = app_member_integer(mark, "schema") == SCHEMA_OF_SIZES;
    json_decref(mark);
    free(path);
    return is_doubtful;
}

/* A new reference to the stored result, which lists only the files that are still its own; or NULL. */
static json_t *read_earlier(const struct configuration *configuration, const struct step_job *job)
{
    const struct campaign *const campaign = configuration->campaign;
    json_t *result = NULL;
    app_store_read_result(campaign->folder, configuration->name, job->step->name, &result,
                          &(struct failure){0});
    json_t *const provenance = app_provenance_of(result);
    if (!may_extend(configuration, job->step, provenance) || has_doubtful_files(configuration, job->step)) {
        json_decref(result);
        return NULL;
    }
    app_outputs_drop_missing(job, json_object_get(provenance, "files"),
                             app_member_integer(provenance, "schema") == SCHEMA_OF_SIZES,
                             &campaign->stopping);
    return result;
}

static void count_solves(const struct configuration *configuration, int number)
{
    struct piece *const piece = app_piece_of(configuration, number);
    struct step_job *const job =
        app_results_job(configuration, &configuration->campaign->workflow.steps[number]);
    job->job.earlier = job->earlier = read_earlier(configuration, job);
    if (job->earlier)
        piece->solves = job->step->command->step->count_solves(&job->job, configuration->name);
    piece->extends = job->earlier && job->job.failure.status == STATUS_DONE; /* or the count means nothing */
    app_step_job_free(job);
}

/* A taker that starts from nothing needs all of them. One that extends solves what it is not given, and so
 * calls only on a giver that can read its own from files. */
static void call_on_giver(struct configuration *configuration, int taker)
{
    const int giver = configuration->campaign->plan.steps[taker].giver;
    if (giver == NO_STEP || !configuration->to_do[taker])
        return;
    const struct piece *const taking = app_piece_of(configuration, taker);
    struct piece *const piece = app_piece_of(configuration, giver);
    const bool reads = piece->extends && piece->solves.are_saved;
    if (taking->extends && (taking->solves.left == 0 || !reads))
        return;
    piece->extends = reads;
    piece->is_repeat |= !configuration->to_do[giver];
    configuration->to_do[giver] = true;
}

static double share_from_giver(const struct configuration *configuration, int taker)
{
    const struct campaign *const campaign = configuration->campaign;
    const struct workflow *const workflow = &campaign->workflow;
    const int giver = campaign->plan.steps[taker].giver;
    if (giver == NO_STEP || !configuration->to_do[taker] || !configuration->to_do[giver])
        return 0;
    const struct subject subject = app_subject_of(configuration);
    struct step_job *const ours = app_step_job_new(workflow, &workflow->steps[taker], subject, campaign->job);
    struct step_job *const theirs =
        app_step_job_new(workflow, &workflow->steps[giver], subject, campaign->job);
    const double share = app_handed_share(&ours->job, &theirs->job);
    app_step_job_free(theirs);
    app_step_job_free(ours);
    return share;
}

void app_extending_plan(struct configuration *configuration, json_t *const provenances[])
{
    const struct workflow *const workflow = &configuration->campaign->workflow;
    for (int i = 0; i < workflow->step_count; i++) {
        struct piece *const piece = app_piece_of(configuration, i);
        piece->extends = piece->is_repeat = false;
        const bool is_asked =
            configuration->to_do[i] ||
            app_list_any(configuration->campaign->plan.steps[i].takers, configuration->to_do);
        if (is_asked && may_extend(configuration, &workflow->steps[i], provenances[i]))
            count_solves(configuration, i);
    }
    for (int i = 0; i < workflow->step_count; i++)
        call_on_giver(configuration, i);
    for (int i = 0; i < workflow->step_count; i++) {
        struct piece *const piece = app_piece_of(configuration, i);
        const double left = piece->extends ? (double)piece->solves.left / (double)piece->solves.all : 1;
        piece->kept_share = 1 - left * (1 - share_from_giver(configuration, i));
        configuration->spared[i] = piece->extends && piece->solves.left == 0;
    }
}

/* All ranks get it as the first has read it, so that they keep the same. */
void app_extending_begin(const struct configuration *configuration, int step, struct step_job *job)
{
    const struct campaign *const campaign = configuration->campaign;
    if (!job->step->command->step->count_solves)
        return;
    if (app_team_keeps_books(campaign) && app_piece_of(configuration, step)->extends)
        job->earlier = read_earlier(configuration, job);
    if (campaign->team.size > 1) {
        json_t *const first = app_group_copy_first(app_team(campaign), job->earlier);
        json_decref(job->earlier);
        job->earlier = first;
    }
    job->job.earlier = job->earlier;
}
