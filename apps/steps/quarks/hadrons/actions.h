/* What `lattask hadrons` does for each kind of quark. */
#ifndef APP_STEPS_QUARKS_HADRONS_ACTIONS_H
#define APP_STEPS_QUARKS_HADRONS_ACTIONS_H

#include "entries.h"
#include "options.h"

struct hadron_run {
    struct hadron_plan plan;
    struct parts parts;
    struct hadron_entries entries;
};

struct hadron_action {
    /* As a `step_kind`'s */
    void (*declare_inputs)(const struct hadron_plan *plan, struct declaration *declaration);
    bool (*estimate)(struct job *job, const struct hadron_plan *plan, struct inputs *inputs,
                     lattask_cost *cost);

    /* Adds the run's entries, in the order of the report. */
    bool (*list_entries)(struct hadron_run *run);

    /* Those that the entries which are not known need. It sets the plan's `is_kept`. */
    int64_t (*count_solves)(struct hadron_run *run);

    /* Fills those entries, and gives the report its `solves`. */
    bool (*measure)(struct hadron_run *run, struct inputs *inputs, json_t *report);
};

extern const struct hadron_action app_staggered_hadrons, app_wilson_hadrons;

#endif
