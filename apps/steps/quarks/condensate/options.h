/* The options of `lattask condensate`, and what they ask of the library. */
#ifndef APP_STEPS_QUARKS_CONDENSATE_OPTIONS_H
#define APP_STEPS_QUARKS_CONDENSATE_OPTIONS_H

#include "steps/quarks/quark_options.h"

extern const struct option_group app_condensate_options;

struct condensate_plan {
    struct quark_plan quarks;
    lattask_condensate_options noise;
};

/* Finds wrong usage. */
bool app_condensate_plan(struct job *job, struct condensate_plan *plan);

/* As a `step_kind`'s. */
void app_condensate_complete_recipe(struct job *job, json_t *parameters);

/* A new report, with the settings that decide the results. */
json_t *app_condensate_describe(const struct job *job, const struct condensate_plan *plan);

#endif
