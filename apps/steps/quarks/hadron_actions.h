/* What `lattask hadrons` does for each kind of quark. */
#ifndef APP_STEPS_QUARKS_HADRON_ACTIONS_H
#define APP_STEPS_QUARKS_HADRON_ACTIONS_H

#include "hadron_options.h"
#include "steps/step_kind.h"

/* As a `step_kind`'s. Measuring fills the report's arrays `solves` and `correlators`. */
struct hadron_action {
    void (*declare_inputs)(const struct hadron_plan *plan, struct declaration *declaration);
    bool (*estimate)(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost);
    bool (*measure)(struct job *job, struct hadron_plan *plan, struct inputs *inputs, json_t *report);
};

extern const struct hadron_action app_staggered_hadrons, app_wilson_hadrons;

#endif
