/* The options of `lattask eigen`, and what they ask of the library. */
#ifndef APP_STEPS_QUARKS_EIGEN_OPTIONS_H
#define APP_STEPS_QUARKS_EIGEN_OPTIONS_H

#include "command/job.h"

extern const struct option_group app_eigen_options;

struct eigen_plan {
    lattask_staggered_options links;
    int count;
    lattask_eigen_options solver;
    const char *output; /* NULL where the vectors are not saved */
};

/* Finds wrong usage. */
bool app_eigen_plan(struct job *job, struct eigen_plan *plan);

/* As a `step_kind`'s. */
void app_eigen_complete_recipe(struct job *job, json_t *parameters);

/* A new report, with the settings that decide the results, but for the tolerance. */
json_t *app_eigen_describe(const struct job *job, const struct eigen_plan *plan);

#endif
