/* What a chain of hybrid Monte Carlo moves by: its actions, and their integrator. */
#ifndef APP_STEPS_CHAIN_HMC_DYNAMICS_H
#define APP_STEPS_CHAIN_HMC_DYNAMICS_H

#include "command/job.h"

struct dynamics {
    double beta, u0;
    lattask_hmc_options hmc;
    lattask_dynamics plan; /* which points into this, and has its weights and count once it is planned */

    /* The sea quarks, if there are any */
    int count;
    double masses[LATTASK_MAX_SEA_MASSES], naik_epsilons[LATTASK_MAX_SEA_MASSES];
    int flavours[LATTASK_MAX_SEA_MASSES];
    lattask_rhmc_options rhmc;
    double regulators[LATTASK_MAX_REGULATORS]; /* which that points to */
    lattask_pseudofermion pseudofermions[LATTASK_MAX_PSEUDOFERMIONS];
};

/* Weighs the loops, divides the quarks among pseudofermions and fits their functions, which takes a moment.
 */
bool app_dynamics_plan(struct dynamics *dynamics, struct job *job);

/* New arrays: the regulator masses that the plan has, and its pseudofermions. */
json_t *app_describe_regulators(const struct dynamics *dynamics);
json_t *app_describe_pseudofermions(const struct dynamics *dynamics);

#endif
