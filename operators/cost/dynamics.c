/* The cost of hybrid Monte Carlo. */
#include "operators/cost/estimate.h"
#include "operators/dynamics/integrator.h"
#include "operators/dynamics/tuning.h"

#include <lattask/momenta.h>

#include <math.h>

/* Without its solvers' iterations. */
static lattask_cost trajectory_cost(const struct lt_dry *dry, lattask_integrator *integrator,
                                    lattask_hmc_options options, int steps)
{
    options.steps = steps;
    options.progress = NULL;
    (void)LT_DRY_CALL(lattask_hmc_update(integrator, dry->gauge, &options, &(lattask_trajectory){0}, 0));
    return lt_take_cost(dry, 1);
}

/* Of the last call's solve, which lasts as long as its lightest mass needs. */
static double solving_seconds(const struct lt_dry *dry, const lattask_pseudofermion *pseudofermion,
                              double tolerance)
{
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.tolerance = tolerance;
    double lightest = pseudofermion->masses[0];
    for (int i = 1; i < pseudofermion->count; i++)
        lightest = fmin(lightest, pseudofermion->masses[i]);
    return lt_dry_run_take(dry->lattice).seconds_per_iteration *
           lt_guess_staggered_iterations(dry->lattice, 1, &lightest, &solver);
}

/* In a trajectory: the heat bath's, the energy's, and those of so many forces. */
static double seconds_of_solves(const struct lt_dry *dry, const lattask_pseudofermion *pseudofermion,
                                const lattask_rhmc_options *given, double forces)
{
    lattask_rhmc_options options = LATTASK_RHMC_OPTIONS;
    lattask_action *action = NULL;
    lattask_field *momenta = NULL;
    double seconds = 0;
    if (lt_ok() && lt_take_options(&options, given) &&
        LT_DRY_CALL(lattask_rhmc_action(dry->lattice, 1, pseudofermion, &options, &action)) &&
        LT_DRY_CALL(lattask_action_refresh(action, dry->gauge, 0)))
        seconds += 2 * solving_seconds(dry, pseudofermion, options.tolerance);
    if (LT_DRY_CALL(lattask_momenta_create(dry->lattice, &momenta)) &&
        LT_DRY_CALL(lattask_action_force(action, dry->gauge, 1, momenta)))
        seconds += forces * solving_seconds(dry, pseudofermion, options.force_tolerance);
    lattask_field_free(momenta);
    lattask_action_free(action);
    return seconds;
}

/* Fields change places, and each gets halos of its own, so only the second trajectory shows all the memory.
 */
static lattask_cost count_trajectories(const struct lt_dry *dry, const lattask_dynamics *dynamics,
                                       const lattask_hmc_options *options, double trajectories)
{
    lattask_integrator *integrator = NULL;
    (void)LT_DRY_CALL(lattask_dynamics_integrator(dry->lattice, dynamics, &integrator));
    const lattask_cost of_one_step = trajectory_cost(dry, integrator, *options, 1);
    const lattask_cost of_two_steps = trajectory_cost(dry, integrator, *options, 2);
    const int steps = lt_ok() ? lt_choose_steps(integrator, options, NULL, 0) : 0;
    lattask_integrator_free(integrator);
    lattask_cost cost = lt_in_turn(of_one_step, of_two_steps);
    cost.seconds = of_one_step.seconds + (steps - 1) * (of_two_steps.seconds - of_one_step.seconds);
    for (int i = 0; i < dynamics->count && lt_ok(); i++)
        cost.seconds += seconds_of_solves(dry, &dynamics->pseudofermions[i], dynamics->rhmc,
                                          1 + steps * lt_forces_per_step(dynamics->scheme));
    cost.seconds *= trajectories;
    return cost;
}

lattask_status lattask_hmc_cost(const lattask_lattice *lattice, const lattask_dynamics *dynamics,
                                const lattask_hmc_options *options, double trajectories, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, trajectories, cost);
    lattask_cost found = dry.of_gauge;
    lattask_hmc_options chosen = LATTASK_HMC_OPTIONS;
    lattask_dynamics planned = LATTASK_DYNAMICS;
    if (lt_ok() && LT_GIVEN(dynamics) && lt_take_options(&planned, dynamics) &&
        lt_take_options(&chosen, options))
        found = lt_in_turn(found, count_trajectories(&dry, &planned, &chosen, trajectories));
    return lt_end_estimate(&dry, found, cost);
}
