/* An integrator as a chain sees it. */
#ifndef LT_OPERATORS_DYNAMICS_INTEGRATOR_H
#define LT_OPERATORS_DYNAMICS_INTEGRATOR_H

#include <lattask/hmc.h>

struct lt_time_scale {
    lattask_scheme scheme;
    int first, end; /* of its actions */
    int inner_steps;
};

/* Both lists begin with the outermost scale. */
struct lattask_integrator {
    lattask_lattice *lattice;
    int scale_count, action_count;
    struct lt_time_scale scales[LATTASK_MAX_TIME_SCALES];
    lattask_action *actions[LATTASK_MAX_ACTIONS];
};

/* The power of the step with which the error of H falls: the lowest of its scales'. */
int lt_integrator_order(const lattask_integrator *integrator);

/* In a long trajectory, where the kicks on both sides of a step's end share one. */
int lt_forces_per_step(lattask_scheme scheme);

/* lattask_integrate() through a trajectory, with its options' length and progress. */
void lt_integrate(const lattask_integrator *integrator, lattask_field *gauge, lattask_field *momenta,
                  const lattask_hmc_options *options, int steps);

#endif
