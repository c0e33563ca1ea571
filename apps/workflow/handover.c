#include "handover.h"

#include "step.h"
#include "steps/quarks/deflation_options.h"

static bool takes_modes(const struct command *command)
{
    if (app_own_kind_of(command))
        return command->step->declare_inputs != NULL;
    const struct option_group *const *group = command->groups;
    while (*group && *group != &app_deflation_options)
        group++;
    return *group != NULL;
}

/* The option has the key's name, so one is easily written for the other. */
static bool check_path(const struct workflow *workflow, const struct step *step, struct document *document)
{
    const char *const path = app_member_text(json_object_get(step->options, MODES_KEY), "text");
    const int named = path ? app_step_named(workflow, path) : NO_STEP;
    return named == NO_STEP || !workflow->steps[named].command->step->offer_modes ||
           REFUSE(document, app_step_line_of(step, MODES_KEY),
                  MODES_KEY ": among the options of %s this is a file; for the step '%s' put it beside name, "
                            "and for a file write ./%s",
                  step->command->name, path, path);
}

bool app_handover_read(const struct workflow *workflow, struct step *step, struct document *document)
{
    const char *const name = step->modes_mention.name;
    const int line = step->modes_mention.line;
    if (!name)
        return check_path(workflow, step, document);
    if (!takes_modes(step->command))
        return REFUSE(document, line, MODES_KEY ": a step of %s takes none", step->command->name);
    step->modes_from = app_step_named(workflow, name);
    if (step->modes_from == NO_STEP)
        return REFUSE(document, line,
                      MODES_KEY ": there is no step named '%s'; a file goes among the options of %s", name,
                      step->command->name);
    const struct step *const finder = &workflow->steps[step->modes_from];
    if (!finder->command->step->offer_modes)
        return REFUSE(document, line, MODES_KEY ": '%s' is a step of %s, and not of eigen", name,
                      finder->command->name);
    return finder->from == step->from ||
           REFUSE(document, line,
                  MODES_KEY ": those of '%s' are of another field: give both steps the same from", name);
}
