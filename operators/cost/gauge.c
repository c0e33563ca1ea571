/* The costs of fields, and of making, smoothing and measuring gauge fields. */
#include "operators/cost/estimate.h"
#include "operators/gauge/chain.h"

#include <lattask/gauge.h>
#include <lattask/paths.h>

#include <float.h>
#include <math.h>

/* Fields change places in a step, and each gets halos of its own, so one step would not show all the memory.
 */
enum { COUNTED_STEPS = 2 };

lattask_status lattask_field_cost(lattask_space space, lattask_precision precision, int batch,
                                  lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(space.lattice, LATTASK_DOUBLE, 0, cost);
    lattask_field *field = NULL;
    space.lattice = dry.lattice;
    (void)LT_DRY_CALL(lattask_field_create(space, precision, batch, &field));
    const lattask_cost found = lt_take_cost(&dry, 1);
    lattask_field_free(field);
    return lt_end_estimate(&dry, found, cost);
}

lattask_status lattask_gauge_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  double measurements, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, precision, measurements, cost);
    lattask_result *plaquette = NULL, *topology = NULL;
    (void)(LT_DRY_CALL(lattask_result_create(dry.lattice, &plaquette)) &&
           LT_DRY_CALL(lattask_result_create(dry.lattice, &topology)) &&
           LT_DRY_CALL(lattask_plaquette(dry.gauge, plaquette)) &&
           LT_DRY_CALL(lattask_topology(dry.gauge, topology)));
    lattask_result_free(plaquette);
    lattask_result_free(topology);
    return lt_end_estimate(&dry, lt_in_turn(dry.of_gauge, lt_take_cost(&dry, measurements)), cost);
}

lattask_status lattask_chain_cost(const lattask_lattice *lattice, const lattask_chain_options *options,
                                  double updates, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, updates, cost);
    lattask_chain_options chosen = LATTASK_CHAIN_OPTIONS;
    (void)(lt_ok() && lt_take_options(&chosen, options) &&
           LT_DRY_CALL(lattask_chain_update(dry.gauge, chosen.beta, chosen.seed, 0)));
    lattask_cost found = lt_in_turn(dry.of_gauge, lt_take_cost(&dry, updates));
    lattask_result *plaquette = NULL;
    (void)(LT_DRY_CALL(lattask_result_create(dry.lattice, &plaquette)) &&
           LT_DRY_CALL(lattask_plaquette(dry.gauge, plaquette)));
    const lattask_cost measuring = lt_take_cost(&dry, updates);
    lattask_result_free(plaquette);
    found.bytes += LT_UPDATES_AHEAD * measuring.bytes;
    found.seconds += measuring.seconds;
    return lt_end_estimate(&dry, found, cost);
}

static struct lt_dry begin_smoothing(const lattask_lattice *lattice, lattask_precision precision,
                                     double steps, const lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, precision, steps, cost);
    (void)LT_DRY_CALL(lattask_smoother_create(dry.gauge, &dry.smoother));
    return dry;
}

lattask_status lattask_smear_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  const lattask_smear_options *options, double steps, lattask_cost *cost)
{
    struct lt_dry dry = begin_smoothing(lattice, precision, steps, cost);
    (void)LT_DRY_CALL(lattask_smear(dry.smoother, options, COUNTED_STEPS));
    return lt_end_estimate(&dry, lt_take_cost(&dry, steps / COUNTED_STEPS), cost);
}

lattask_status lattask_flow_cost(const lattask_lattice *lattice, lattask_precision precision,
                                 lattask_flow_action action, bool adaptive, double steps, lattask_cost *cost)
{
    const double dry_error = 1; /* as the tolerance, it lets each step pass at the first try */
    double dt = 0.01, taken = 0;
    struct lt_dry dry = begin_smoothing(lattice, precision, steps, cost);
    for (int step = 0; step < COUNTED_STEPS; step++)
        (void)LT_DRY_CALL(adaptive ? lattask_flow_adaptive(dry.smoother, action, dry_error, &dt, &taken)
                                   : lattask_flow(dry.smoother, action, dt, 1));
    return lt_end_estimate(&dry, lt_take_cost(&dry, steps / COUNTED_STEPS), cost);
}

/* A rough field takes about 32 sweeps for each site along x. */
lattask_status lattask_gauge_fix_cost(const lattask_lattice *lattice, const lattask_fix_options *options,
                                      lattask_cost *cost)
{
    enum { COUNTED_SWEEPS = 20 };
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_fix_options chosen = LATTASK_FIX_OPTIONS;
    const double sweeps = lt_ok() && lt_take_options(&chosen, options)
                              ? fmin(chosen.max_iterations, 32.0 * lattice->dims[LT_X])
                              : 0;
    chosen.max_iterations = COUNTED_SWEEPS;
    chosen.tolerance = DBL_MIN;
    chosen.progress = NULL;
    (void)LT_DRY_CALL(lattask_gauge_fix(dry.gauge, &chosen, NULL, &(lattask_fix_report){0}));
    return lt_end_estimate(&dry, lt_take_cost(&dry, sweeps / COUNTED_SWEEPS), cost);
}

lattask_status lattask_loops_cost(const lattask_lattice *lattice, int r_max, int t_max, lattask_cost *cost)
{
    enum { COUNTED_HEIGHTS = 3 }; /* by then each field has had its halos */
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    double loops[COUNTED_HEIGHTS * LATTASK_MAX_EXTENT];
    (void)LT_DRY_CALL(lattask_action_loops(dry.gauge, loops));
    const lattask_cost of_action = lt_take_cost(&dry, 1);
    const int heights = t_max < COUNTED_HEIGHTS ? t_max : COUNTED_HEIGHTS;
    (void)LT_DRY_CALL(lattask_wilson_loops(dry.gauge, r_max, heights, loops));
    return lt_end_estimate(&dry, lt_in_turn(of_action, lt_take_cost(&dry, t_max / fmax(1, heights))), cost);
}
