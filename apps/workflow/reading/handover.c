#include "handover.h"

#include "step.h"
#include "steps/gauge/files.h"

#include <string.h>

const struct ware_words app_wares[WARE_COUNT] = {
    [WARE_MODES] = {"eigenvectors", "eigen", "the eigenvectors' "},
    [WARE_SET_UP] = {"multigrid", "pion or hadrons", "the set-up's "},
    [WARE_PROPAGATORS] = {"propagators", "pion, hadrons or lma", "the propagators' "},
};

enum ware app_ware_named(const char *key)
{
    enum ware ware = 0;
    while (ware < WARE_COUNT && strcmp(app_wares[ware].key, key) != 0)
        ware++;
    return ware;
}

static bool gives(const struct step *step, enum ware ware)
{
    return step->command->step->gives >> ware & 1U;
}

/* Where the step's command has an option with the key's name, one is easily written for the other. NULL for
 * none.
 */
static const struct option_spec *namesake_of(const struct step *step, enum ware ware)
{
    for (const struct option_group *const *group = step->command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (app_option_is_path(option) && strcmp(option->name, app_wares[ware].key) == 0)
                return option;
    return NULL;
}

static const char *meaning_of(const struct option_spec *option)
{
    return option->output == OUTPUT_FOLDER ? "folder" : "file";
}

/* An output may have any step's name, as it could in release 0.1. */
static bool check_path(const struct workflow *workflow, const struct step *step, enum ware ware,
                       struct document *document)
{
    const struct option_spec *const option = namesake_of(step, ware);
    const char *const path = option && option->is_input ? app_step_given(step, option) : NULL;
    const int named = path ? app_step_named(workflow, path) : NO_STEP;
    return named == NO_STEP || !gives(&workflow->steps[named], ware) ||
           REFUSE(document, app_step_line_of(step, option->name),
                  "%s: among the options of %s this is a file; for the step '%s' put it beside name, "
                  "and for a file write ./%s",
                  option->name, step->command->name, path, path);
}

static bool refuse_name(const struct step *step, enum ware ware, struct document *document)
{
    const struct option_spec *const option = namesake_of(step, ware);
    const struct mention mention = step->mentions[ware];
    if (!option)
        return REFUSE(document, mention.line, "%s: there is no step named '%s'", app_wares[ware].key,
                      mention.name);
    return REFUSE(document, mention.line,
                  "%s: there is no step named '%s'; a %s goes among the options of %s", option->name,
                  mention.name, meaning_of(option), step->command->name);
}

static bool find_giver(const struct workflow *workflow, struct step *step, enum ware ware,
                       struct document *document)
{
    const char *const name = step->mentions[ware].name, *const key = app_wares[ware].key;
    const int line = step->mentions[ware].line;
    if (!(step->command->step->takes >> ware & 1U))
        return REFUSE(document, line, "%s: a step of %s takes none", key, step->command->name);
    step->givers[ware] = app_step_named(workflow, name);
    if (step->givers[ware] == NO_STEP)
        return refuse_name(step, ware, document);
    struct step *const giver = &workflow->steps[step->givers[ware]];
    if (giver == step)
        return REFUSE(document, line, "%s: a step cannot take its own", key);
    if (!gives(giver, ware))
        return REFUSE(document, line, "%s: '%s' is a step of %s, and not of %s", key, name,
                      giver->command->name, app_wares[ware].givers);
    for (enum ware later = ware; later < WARE_COUNT; later++)
        if (giver->mentions[later].name)
            return REFUSE(document, line, "%s: '%s' has `%s: %s` itself; name a step that makes its own", key,
                          name, app_wares[later].key, giver->mentions[later].name);
    giver->is_asked_for |= 1U << ware;
    return giver->from == step->from ||
           REFUSE(document, line, "%s: those of '%s' are of another field: give both steps the same from",
                  key, name);
}

bool app_handover_read(const struct workflow *workflow, struct step *step, struct document *document)
{
    bool fine = true;
    for (enum ware ware = 0; fine && ware < WARE_COUNT; ware++)
        fine = step->mentions[ware].name ? find_giver(workflow, step, ware, document)
                                         : check_path(workflow, step, ware, document);
    return fine;
}

void app_handover_connect(const struct workflow *workflow, const struct step *step, struct job *job)
{
    for (enum ware ware = 0; ware < WARE_COUNT; ware++)
        job->givers[ware] =
            step->givers[ware] != NO_STEP ? &workflow->steps[step->givers[ware]].as_giver : NULL;
    job->gives_propagators = step->is_asked_for >> WARE_PROPAGATORS & 1U;
}

bool app_handover_check(struct job *job)
{
    for (enum ware ware = 0; ware < WARE_COUNT; ware++) {
        const struct giver *const giver = job->givers[ware];
        if (!giver)
            continue;
        const lattask_gauge_read_options ours = app_job_read_options(job),
                                         theirs = app_job_read_options(giver->job);
        if (ours.reunitarize != theirs.reunitarize || ours.ignore_checksum != theirs.ignore_checksum)
            return MISUSE(&job->failure,
                          "%s: those of '%s' are of another field: give both steps the same "
                          "no-reunitarize and ignore-checksum",
                          app_wares[ware].key, giver->name);
    }
    return true;
}

/* A command has a set-up's options among its own parameters, and propagators change none of its bits. */
bool app_handover_is_in_recipe(const struct step *taker, enum ware ware)
{
    return taker->givers[ware] != NO_STEP && (ware == WARE_MODES || app_own_kind_of(taker->command));
}
