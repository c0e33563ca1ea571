/* One update of hybrid Monte Carlo: fresh momenta, a trajectory on a copy of the links, and the accept test.
 */
#include <lattask/hmc.h>

#include "operators/algebra/elementary.h"
#include "operators/dynamics/action.h"
#include "operators/dynamics/integrator.h"
#include "operators/dynamics/seeds.h"
#include "operators/dynamics/tuning.h"
#include "operators/fields/assign.h"
#include "operators/gauge/observables.h"
#include "runtime/base/error.h"

#include <lattask/momenta.h>

#include <limits.h>
#include <math.h>
#include <stdio.h>

/* Gives delta H. */
static double run_trajectory(lattask_integrator *integrator, lattask_field *gauge, uint64_t seed,
                             const lattask_hmc_options *options, int steps)
{
    lattask_field *momenta = NULL;
    double before = 0, after = 0;
    if (lt_ok() && lt_try(lattask_momenta_create(gauge->lattice, &momenta)) &&
        lt_try(lattask_momenta_refresh(momenta, lt_seed_for(seed, LT_MOMENTA_SEED, 0))) &&
        lt_try(lattask_integrator_refresh(integrator, gauge, seed)) &&
        lt_try(lattask_hamiltonian(integrator, gauge, momenta, &before)))
        lt_integrate(integrator, gauge, momenta, options, steps);
    if (lt_ok() && lt_try(lattask_hamiltonian(integrator, gauge, momenta, &after)) &&
        !isfinite(after - before))
        lt_fail(LATTASK_ERROR_NUMERIC, "delta H is not finite: H went from %g to %g in %d steps", before,
                after, steps);
    lattask_field_free(momenta);
    return after - before;
}

static bool passes_test(double delta_h, uint64_t seed)
{
    const double uniform = (double)(lt_seed_for(seed, LT_ACCEPT_SEED, 0) >> 11) * 0x1p-53;
    return delta_h <= 0 || uniform < lt_exp(-delta_h);
}

/* An integration that adds a quarter of the kinetic energy has blown up, and would leave random links. */
static bool is_stable(double delta_h, const lattask_lattice *lattice)
{
    return delta_h < (double)LT_DIRECTIONS * (double)lattask_lattice_volume(lattice);
}

static void update(lattask_integrator *integrator, lattask_field *gauge, const lattask_hmc_options *options,
                   lattask_trajectory *history, int number)
{
    const uint64_t seed = lt_seed_for(options->seed, LT_TRAJECTORY_SEED, number);
    lattask_trajectory made = {.steps = lt_choose_steps(integrator, options, history, number)};
    lattask_field *trial = lt_field_like(gauge);
    lt_copy(trial, gauge);
    made.delta_h = run_trajectory(integrator, trial, seed, options, made.steps);
    made.accepted = lt_ok() && (lt_is_tested(options, number) ? passes_test(made.delta_h, seed)
                                                              : is_stable(made.delta_h, gauge->lattice));
    made.plaquette = lt_mean_plaquette(made.accepted ? trial : gauge);
    if (made.accepted)
        lt_field_swap(gauge, trial);
    if (lt_ok())
        history[number] = made;
    lattask_field_free(trial);
}

static bool check_options(const lattask_hmc_options *options)
{
    return lt_require_range("the length", options->length, 1e-6, 1e3) &&
           lt_require_range("thermalization", options->thermalization, 0, INT_MAX) &&
           lt_require_range("steps", options->steps, 0, LATTASK_MAX_STEPS) &&
           lt_require_range("the acceptance", options->acceptance, 0.1, 0.999);
}

lattask_status lattask_hmc_update(lattask_integrator *integrator, lattask_field *gauge,
                                  const lattask_hmc_options *options, lattask_trajectory *history, int number)
{
    lattask_hmc_options chosen = LATTASK_HMC_OPTIONS;
    if (!LT_GIVEN(integrator) || !LT_GIVEN(history) || !lt_require_moving_gauge(gauge, integrator->lattice) ||
        !lt_take_options(&chosen, options) || !check_options(&chosen) ||
        !lt_require_range("the trajectory's number", number, 0, INT_MAX))
        return lt_finish();
    update(integrator, gauge, &chosen, history, number);
    char subject[32];
    (void)snprintf(subject, sizeof subject, "trajectory %lld", number + 1LL);
    lt_blame(subject);
    return lt_finish();
}
