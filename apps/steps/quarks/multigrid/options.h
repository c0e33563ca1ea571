/* The options that go with --solver multigrid, for any command on Wilson quarks. */
#ifndef APP_STEPS_QUARKS_MULTIGRID_OPTIONS_H
#define APP_STEPS_QUARKS_MULTIGRID_OPTIONS_H

#include "command/job.h"

extern const struct option_group app_multigrid_options;

struct multigrid_plan {
    lattask_multigrid_options options;
    double kappa;                               /* of the set-up; 0 for any other solver */
    const lattask_multigrid *set_ups[MAX_LIST]; /* for each kappa, once they are taken */
};

struct quark_plan;

/* Completes a plan that has its kappas and its solver. Finds wrong usage. */
bool app_multigrid_plan(struct job *job, struct quark_plan *plan);

/* The plan of the step whose set-up the job takes. Wrong usage where that has none. */
bool app_multigrid_of_giver(struct job *job, struct quark_plan *plan);

/* Finds what only the job's lattice shows. */
bool app_multigrid_check(struct job *job, const lattask_multigrid_options *chosen);

/* Leaves the options that are given, here or in the step whose set-up it takes, and the kappa of any set-up.
 */
void app_multigrid_complete_recipe(const struct job *job, const struct quark_plan *plan, json_t *parameters);

#endif
