#include "clashes.h"

#include "base/memory.h"
#include "census.h"
#include "chains.h"
#include "step.h"
#include "steps/gauge/history.h"
#include "workflow/store/store.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool claim_output(const struct census *census, const struct step *step, struct writer writer,
                         const char *path, enum option_output kind)
{
    char *const real = app_real_path(path, census->known);
    const bool fine =
        kind == OUTPUT_FILE && app_census_has_input(census, path, real)
            ? app_census_refuse(
                  census, writer,
                  app_format("%s would be among the configurations, or is this file; write it elsewhere",
                             path))
            : app_census_claim(census, writer, path, real, kind);
    free(real);
    if (app_step_given(step, app_output_every_option)) { /* beside the name, and not where a link leads */
        char *const sibling = app_format("%s" SNAPSHOT_INFIX, path);
        char *const stem = app_real_path(sibling, census->known);
        json_object_set_new_nocheck(census->stems, stem, json_integer(step - census->workflow->steps));
        free(stem);
        free(sibling);
    }
    return fine;
}

static bool claim_option(const struct census *census, const struct step *step, json_t *who,
                         const struct option_spec *option)
{
    const struct workflow *const workflow = census->workflow;
    const struct writer writer = {who, option->name, app_step_line_of(step, option->name)};
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(workflow->configurations); i++) {
        char *const path = app_step_text(workflow, step, option, app_workflow_subject(workflow, i));
        fine = claim_output(census, step, writer, path, option->output);
        free(path);
    }
    return fine;
}

/* The files that a step writes beside its results. */
static bool claim_operands(const struct census *census, const struct step *step, json_t *who,
                           const struct job *whole)
{
    const struct workflow *const workflow = census->workflow;
    const struct writer writer = {who, step->command->name, step->line};
    struct step_job *const job = app_step_job_new(workflow, step, ANY_CONFIGURATION, whole);
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(workflow->configurations); i++) {
        char *const path =
            app_step_job_operand(job, workflow->destinations.folder, app_workflow_subject(workflow, i).name);
        fine = claim_output(census, step, writer, path, OUTPUT_FILE);
        free(path);
    }
    app_step_job_free(job);
    return fine;
}

static bool claim_step(const struct census *census, const struct step *step, const struct job *whole)
{
    json_t *const who = json_sprintf("the step '%s'", step->name);
    bool fine = !step->command->step->output_suffix || !census->workflow->destinations.folder ||
                claim_operands(census, step, who, whole);
    for (const struct option_group *const *group = step->command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; fine && option->name; option++)
            fine = option->output == NO_OUTPUT || !app_step_given(step, option) ||
                   claim_option(census, step, who, option);
    json_decref(who);
    return fine;
}

/* Steps may write other files into these folders. */
static bool claim_results(const struct census *census, const char *folder)
{
    const struct writer writer = {json_string(THE_RUN), "--output", 0};
    bool fine = true;
    for (const char *const *name = app_store_files; fine && *name; name++) {
        char *const path = app_path_within(folder, *name), *const real = app_real_path(path, census->known);
        fine = app_census_claim(census, writer, path, real, OUTPUT_FILE);
        free(real);
        free(path);
    }
    for (size_t i = 0; fine && i < json_array_size(census->workflow->names); i++) {
        char *const path = app_path_within(folder, app_workflow_subject(census->workflow, i).name);
        char *const real = app_real_path(path, census->known);
        fine = !json_object_get(census->result_folders, real) ||
               app_census_refuse(census, writer,
                                 app_format("%s leads to another configuration's results", path));
        json_object_set_nocheck(census->result_folders, real, writer.who);
        json_object_set_nocheck(census->folders, real, writer.who);
        free(real);
        free(path);
    }
    json_decref(writer.who);
    return fine;
}

/* `path` may be NULL. */
static bool claim_for_option(const struct census *census, const char *option, const char *path)
{
    const struct writer writer = {json_string(option), option, 0};
    char *const real = path ? app_real_path(path, census->known) : NULL;
    const bool fine = !real || app_census_claim(census, writer, path, real, OUTPUT_FILE);
    free(real);
    json_decref(writer.who);
    return fine;
}

/* Whether no step's snapshots may take this path, which is `what`. */
static bool check_no_snapshot(const struct census *census, const char *real, const char *what)
{
    size_t length = strlen(real);
    while (length > 0 && isdigit((unsigned char)real[length - 1]))
        length--;
    const json_t *const owner = real[length] ? json_object_getn(census->stems, real, length) : NULL;
    if (!owner)
        return true;
    const struct step *const step = &census->workflow->steps[json_integer_value(owner)];
    return REFUSE(census->document, app_step_line_of(step, app_output_every_option->name),
                  "%s: it may write %s, which is %s", app_output_every_option->name, real, what);
}

static bool check_snapshots(const struct census *census)
{
    const struct workflow *const workflow = census->workflow;
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(workflow->configurations); i++) {
        char *const real = app_real_path(app_workflow_subject(workflow, i).path, census->known);
        fine = check_no_snapshot(census, real, "among the configurations");
        free(real);
    }
    const char *path = NULL;
    const json_t *owner = NULL;
    json_object_foreach (census->files, path, owner)
        fine = fine && check_no_snapshot(census, path, "an output too");
    json_object_foreach (census->folders, path, owner)
        fine = fine && check_no_snapshot(census, path, "the folder of an output");
    return fine;
}

/* Nothing would put the writing of such a file before its reading, and no two fields have one's vectors. */
static bool check_input_option(const struct census *census, const struct step *step,
                               const struct option_spec *option)
{
    const struct workflow *const workflow = census->workflow;
    const struct writer reader = {NULL, option->name, app_step_line_of(step, option->name)};
    json_t *const read = json_object();
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(workflow->configurations); i++) {
        char *const path = app_step_text(workflow, step, option, app_workflow_subject(workflow, i));
        char *const real = app_real_path(path, census->known);
        const char *const owner = app_member_text(census->files, real);
        if (owner)
            fine =
                app_census_refuse(census, reader,
                                  app_format("%s writes %s; `%s: STEP` beside name takes what a step makes",
                                             owner, path, option->name));
        else if (json_object_get(read, real))
            fine = app_census_refuse(
                census, reader,
                app_format("several configurations would read %s; put $configuration in its name", path));
        json_object_set_new_nocheck(read, real, json_true());
        free(real);
        free(path);
    }
    json_decref(read);
    return fine;
}

static bool check_inputs_of(const struct census *census, const struct step *step)
{
    bool fine = true;
    for (const struct option_group *const *group = step->command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; fine && option->name; option++)
            fine = !option->is_input || !app_step_given(step, option) ||
                   check_input_option(census, step, option);
    return fine;
}

static bool claim_for_chain(const struct census *census, struct writer writer, const char *path)
{
    char *const real = app_real_path(path, census->known);
    const bool fine =
        app_census_has_pattern_for(census, path, real)
            ? app_census_refuse(census, writer,
                                app_format("a pattern among the configurations would find %s too", path))
            : app_census_claim(census, writer, path, real, OUTPUT_FILE);
    free(real);
    return fine;
}

static bool claim_chain(const struct census *census, const struct listed_chain *listed,
                        const struct job *whole)
{
    const struct step *const step = &listed->step;
    const struct writer writer = {json_sprintf("the chain on line %d", step->line), step->command->name,
                                  step->line};
    struct generator generator = app_listed_chain_open(census->workflow, listed, whole);
    char *const record = app_path_within(generator.chain.directory, CHAIN_RECORD);
    bool fine = claim_for_chain(census, writer, record) &&
                (!generator.dynamics || (claim_for_chain(census, writer, generator.history.path) &&
                                         claim_for_chain(census, writer, generator.checkpoint)));
    for (size_t i = 0; fine && i < listed->count; i++)
        fine =
            claim_for_chain(census, writer, app_workflow_subject(census->workflow, listed->first + i).path);
    if (generator.start)
        app_census_add_input(census, generator.start);
    free(record);
    app_listed_chain_close(&generator);
    json_decref(writer.who);
    return fine;
}

bool app_check_clashes(const struct workflow *workflow, struct document *document, const struct job *whole)
{
    struct census census = app_census_new(workflow, document);
    app_census_add_input(&census, workflow->path);
    for (size_t i = 0; i < json_array_size(workflow->configurations); i++)
        app_census_add_input(&census, app_workflow_subject(workflow, i).path);

    const struct destinations *const own = &workflow->destinations;
    bool fine = (!own->folder || claim_results(&census, own->folder)) &&
                claim_for_option(&census, "--graph", own->graph) &&
                claim_for_option(&census, "--trace", own->trace);
    for (size_t i = 0; fine && i < workflow->chain_count; i++)
        fine = claim_chain(&census, &workflow->chains[i], whole);
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = claim_step(&census, &workflow->steps[i], whole);
    for (int i = 0; fine && i < workflow->step_count; i++)
        fine = check_inputs_of(&census, &workflow->steps[i]);
    fine = fine && (json_object_size(census.stems) == 0 || check_snapshots(&census));
    app_census_free(&census);
    return fine;
}
