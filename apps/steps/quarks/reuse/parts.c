#include "parts.h"

#include "base/paths.h"
#include "steps/quarks/solves.h"

#include <stdio.h>

static const lattask_source_variant THE_SOURCE_ITSELF = {0};

static const char *key_of(const lattask_source_variant *variant, char key[PHRASE_SIZE])
{
    snprintf(key, PHRASE_SIZE, "%d %d %d,%d,%d", variant->shifts, variant->signs, variant->momentum[0],
             variant->momentum[1], variant->momentum[2]);
    return key;
}

static json_t *outcomes_of(const struct parts *parts, int place, int source)
{
    return json_array_get(json_array_get(parts->outcomes, (size_t)place), (size_t)source);
}

/* Its keys are those of a quark's entry in a result, so that one may stand for the other. */
static void enter(const struct parts *parts, struct solve_id id, struct solve_outcome outcome)
{
    const lattask_solve_report *const worst = &outcome.worst;
    char key[PHRASE_SIZE];
    json_object_set_new(outcomes_of(parts, id.place, id.source), key_of(&id.variant, key),
                        json_pack("{s:i, s:o, s:o, s:b, s:b, s:o*}", "iterations", worst->iterations,
                                  "true_residual", app_json_real(worst->true_residual), "relative_residual",
                                  app_json_real(worst->relative_residual), "converged", worst->converged,
                                  "fell_back", worst->fell_back, "pcac_mass",
                                  parts->plan->is_wilson ? app_json_real(outcome.pcac_mass) : NULL));
}

static struct solve_outcome outcome_from(const json_t *entry)
{
    return (struct solve_outcome){{.iterations = (int)app_member_integer(entry, "iterations"),
                                   .converged = app_member_flag(entry, "converged"),
                                   .fell_back = app_member_flag(entry, "fell_back"),
                                   .true_residual = app_member_real(entry, "true_residual"),
                                   .relative_residual = app_member_real(entry, "relative_residual")},
                                  app_member_real(entry, "pcac_mass")};
}

static struct solve_outcome entered(const struct parts *parts, struct solve_id id)
{
    char key[PHRASE_SIZE];
    return outcome_from(json_object_get(outcomes_of(parts, id.place, id.source), key_of(&id.variant, key)));
}

int app_parts_kept(const struct parts *parts, int place, int source)
{
    const struct earlier *const earlier = &parts->earlier;
    char path[PATH_MAX];
    if (!app_earlier_quark(earlier, place) ||
        !(earlier->worst_serves || app_earlier_outcomes(earlier, place, source)))
        return UNMATCHED;
    if (parts->plan->folder && !(app_propagator_path(path, &parts->saving, place, source) &&
                                 json_object_get(earlier->files, app_file_name(path))))
        return UNMATCHED;
    return app_matching_source(&earlier->match, place, source);
}

/* Files of 32 bits would not give the bits of a solve. */
bool app_parts_can_read(const struct parts *parts, int place, int source)
{
    return parts->plan->folder && parts->plan->bits == 64 &&
           app_parts_kept(parts, place, source) != UNMATCHED;
}

bool app_parts_are_saved(const struct parts *parts)
{
    bool are_saved = parts->plan->folder != NULL;
    for (int place = 0; place < parts->plan->count; place++)
        for (int source = 0; are_saved && source < app_source_count(&parts->plan->sources); source++)
            are_saved = app_parts_kept(parts, place, source) == UNMATCHED ||
                        (app_parts_can_read(parts, place, source) &&
                         app_earlier_outcomes(&parts->earlier, place, source));
    return are_saved;
}

bool app_parts_read(const struct parts *parts, int place, int source, lattask_field **solution)
{
    struct job *const job = parts->job;
    char path[PATH_MAX];
    app_parts_file(parts, place, source, path);
    app_progress_say(job->progress, "reading %s", path);
    lattask_propagator found = {0};
    const bool done = app_job_try(job, lattask_propagator_read(path, job->lattice, &found));
    lattask_field_free(found.source);
    *solution = found.solution;
    return done;
}

struct parts app_parts_open(struct job *job, struct quark_plan *plan, const char *configuration)
{
    json_t *const signature = app_signature(plan);
    const struct parts parts = {
        job, plan, {plan, .configuration = configuration}, .earlier = app_earlier_open(job, plan, signature)};
    json_decref(signature);
    return parts;
}

static void keep_source(const struct parts *parts, int place, int source)
{
    const json_t *const outcomes = app_earlier_outcomes(&parts->earlier, place, source);
    const struct source_plan *const sources = &parts->plan->sources;
    char path[PATH_MAX], key[PHRASE_SIZE];
    for (int i = 0; i < sources->variant_count; i++) {
        const json_t *const outcome = json_object_get(outcomes, key_of(&sources->variants[i], key));
        json_object_set_new(outcomes_of(parts, place, source), key, json_deep_copy(outcome));
    }
    if (!outcomes && parts->earlier.source_count == 1)
        enter(parts, (struct solve_id){place, source, THE_SOURCE_ITSELF},
              outcome_from(app_earlier_quark(&parts->earlier, place)));
    if (parts->plan->folder && app_propagator_path(path, &parts->saving, place, source))
        json_object_set_new_nocheck(parts->files, path, json_true());
}

/* Other steps get the solutions that are kept from their files. */
static bool leave_saved(const struct parts *parts)
{
    const int sources = app_source_count(&parts->plan->sources);
    bool done = true;
    for (int i = 0; done && i < parts->plan->count * sources; i++) {
        const struct solve_id id = {i / sources, .source = i % sources};
        if (!app_parts_can_read(parts, id.place, id.source))
            continue;
        struct solution *const left = app_handed_solution(parts->left, id);
        left->outcome = entered(parts, id);
        done = app_parts_read(parts, id.place, id.source, &left->field);
    }
    return done;
}

static bool saves(const struct parts *parts)
{
    return parts->plan->folder && !parts->job->is_repeat;
}

bool app_parts_begin(struct parts *parts, const struct inputs *inputs, json_t *settings)
{
    const struct quark_plan *const plan = parts->plan;
    parts->saving.settings = settings;
    parts->outcomes = json_array();
    parts->files = json_object();
    for (int place = 0; place < plan->count; place++) {
        json_t *const of_quark = json_array();
        json_array_append_new(parts->outcomes, of_quark);
        for (int source = 0; source < app_source_count(&plan->sources); source++) {
            json_array_append_new(of_quark, json_object());
            if (app_parts_kept(parts, place, source) != UNMATCHED)
                keep_source(parts, place, source);
        }
    }
    json_t *const signature = app_signature(plan);
    parts->taken = inputs->taken;
    parts->in_taken = app_match(signature, parts->taken ? parts->taken->signature : NULL);
    json_decref(signature);
    if (inputs->left)
        inputs->left->value = parts->left = app_handed_new(plan);
    return (!saves(parts) || app_propagators_prepare(parts->job, &parts->saving)) &&
           (!parts->left || !app_parts_are_saved(parts) || leave_saved(parts));
}

void app_parts_close(const struct parts *parts, const json_t *solves)
{
    const char *path = NULL;
    const json_t *is_kept = NULL;
    if (solves) {
        json_array_extend(parts->job->solves, parts->outcomes);
        json_object_foreach (parts->files, path, is_kept)
            if (json_is_true(is_kept))
                json_array_append_new(parts->job->written, json_string_nocheck(path));
        app_judge_solves(parts->job, parts->plan, solves);
    }
    app_earlier_close(&parts->earlier);
    json_decref(parts->saving.settings);
    json_decref(parts->outcomes);
    json_decref(parts->files);
}

/* Its field is NULL where the other step has not solved it. */
static struct solution taken_solution(const struct parts *parts, struct solve_id id)
{
    const struct solve_id theirs = {parts->in_taken.places[id.place],
                                    app_matching_source(&parts->in_taken, id.place, id.source), id.variant};
    const struct solution *const found =
        theirs.source != UNMATCHED ? app_handed_solution(parts->taken, theirs) : NULL;
    return found ? *found : (struct solution){0};
}

lattask_field *app_parts_borrow(const struct parts *parts, struct solve_id id)
{
    return taken_solution(parts, id).field;
}

bool app_parts_file(const struct parts *parts, int place, int source, char path[PATH_MAX])
{
    return parts->plan->folder && app_propagator_path(path, &parts->saving, place, source) &&
           json_object_get(parts->files, path);
}

/* Nothing in its file would keep another program from using a propagator that has not converged. */
lattask_status app_parts_note(const struct parts *parts, struct solve_id id,
                              const lattask_propagator *propagator, const lattask_solve_report *worst)
{
    const struct quark_plan *const plan = parts->plan;
    const struct solution taken = taken_solution(parts, id);
    struct solve_outcome outcome = taken.field ? taken.outcome : entered(parts, id);
    if (worst)
        outcome = (struct solve_outcome){*worst, 0};
    lattask_status status = LATTASK_OK;
    if (worst)
        parts->job->solved_vectors += app_source_vectors(plan);
    if (worst && plan->is_wilson)
        status =
            lattask_pcac_mass(propagator, app_source_time(&plan->sources, id.source), &outcome.pcac_mass);
    enter(parts, id, outcome);
    struct solution *const left = parts->left ? app_handed_solution(parts->left, id) : NULL;
    if (status == LATTASK_OK && left && !left->field) {
        left->outcome = outcome;
        status = lattask_propagator_copy(propagator, &left->field);
    }
    char path[PATH_MAX];
    if (status != LATTASK_OK || !saves(parts) || !app_is_source_itself(&id.variant) ||
        !outcome.worst.converged || app_parts_file(parts, id.place, id.source, path))
        return status;
    json_object_set_new_nocheck(parts->files, path, json_false());
    return app_propagator_save(parts->job, &parts->saving, id.place, id.source, propagator);
}

void app_parts_list_files(const struct parts *parts, int place, json_t *solve)
{
    if (parts->plan->folder)
        json_object_set_new(solve, "files", json_array());
    char path[PATH_MAX];
    for (int source = 0; source < app_source_count(&parts->plan->sources); source++)
        if (app_parts_file(parts, place, source, path))
            json_array_append_new(json_object_get(solve, "files"), app_json_text(path));
}

json_t *app_parts_describe(const struct parts *parts, int place)
{
    const struct source_plan *const sources = &parts->plan->sources;
    const json_t *const earlier = app_earlier_quark(&parts->earlier, place);
    lattask_solve_report worst = {.converged = true};
    double pcac_sum = 0;
    bool has_each = true;
    for (int source = 0; source < app_source_count(sources); source++) {
        for (int i = 0; i < sources->variant_count; i++) {
            char key[PHRASE_SIZE];
            const json_t *const own =
                json_object_get(outcomes_of(parts, place, source), key_of(&sources->variants[i], key));
            const struct solve_outcome outcome = outcome_from(own ? own : earlier);
            lattask_solve_report_merge(&worst, &outcome.worst);
            pcac_sum += outcome.pcac_mass;
            has_each = has_each && own;
        }
    }
    return app_describe_solve(parts->plan, place, worst,
                              has_each ? pcac_sum / app_source_count(sources)
                                       : app_member_real(earlier, "pcac_mass"));
}
