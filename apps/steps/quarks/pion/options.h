/* The options of `lattask pion`, and what they ask of the library. */
#ifndef APP_STEPS_QUARKS_PION_OPTIONS_H
#define APP_STEPS_QUARKS_PION_OPTIONS_H

#include "steps/quarks/quark_options.h"

extern const struct option_group app_quark_options, app_source_options;

struct pion_plan {
    struct quark_plan quarks;
    lattask_pion_options sources; /* points into the plan */
};

/* Finds wrong usage. */
bool app_pion_plan(struct job *job, struct pion_plan *plan);

/* As a `step_kind`'s. */
void app_pion_complete_recipe(struct job *job, json_t *parameters);

/* A new report, with the settings that decide the results. */
json_t *app_pion_describe(const struct job *job, const struct pion_plan *plan);

#endif
