#include "operators/cost/estimate.h"

#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/pairs.h"

#include <lattask/gauge.h>

#include <math.h>

struct lt_dry lt_begin_estimate(const lattask_lattice *lattice, lattask_precision precision, double repeats,
                                const lattask_cost *cost)
{
    struct lt_dry dry = {0};
    if (LT_REQUIRE(lattice != NULL && cost != NULL, "the lattice or the place for the cost is NULL") &&
        LT_REQUIRE(precision <= LATTASK_SINGLE, "a gauge field has double or single precision") &&
        lt_require_range("the count", repeats, 0, INFINITY))
        dry.lattice = lt_dry_run_begin(lattice);
    (void)LT_DRY_CALL(lattask_gauge_create(dry.lattice, precision, &dry.gauge));
    dry.of_gauge = lt_take_cost(&dry, 0);
    return dry;
}

struct lt_dry lt_begin_staggered_estimate(const lattask_lattice *lattice,
                                          const lattask_staggered_options *options, const lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    (void)LT_DRY_CALL(lattask_staggered_create(dry.gauge, options, &dry.staggered));
    return dry;
}

lattask_status lt_end_estimate(struct lt_dry *dry, lattask_cost found, lattask_cost *cost)
{
    if (lt_ok())
        *cost = found;
    lattask_eigenpairs_free(dry->pairs);
    lattask_multigrid_free(dry->multigrid);
    lattask_wilson_free(dry->wilson);
    lattask_staggered_free(dry->staggered);
    lattask_smoother_free(dry->smoother);
    lattask_field_free(dry->gauge);
    lt_dry_run_end(dry->lattice);
    return lt_finish();
}

lattask_cost lt_take_cost(const struct lt_dry *dry, double repeats)
{
    const struct lt_count count = lt_dry_run_take(dry->lattice);
    return (lattask_cost){count.peak_bytes, count.kept_bytes, repeats * count.seconds};
}

lattask_cost lt_as_submitted(struct lt_count count)
{
    return (lattask_cost){count.peak_bytes, count.kept_bytes,
                          count.seconds + count.iterations * count.seconds_per_iteration};
}

lattask_cost lt_in_turn(lattask_cost first, lattask_cost second)
{
    return (lattask_cost){fmax(first.bytes, first.kept_bytes + second.bytes),
                          first.kept_bytes + second.kept_bytes, first.seconds + second.seconds};
}

lattask_cost lt_with_fallback(lattask_cost cost, struct lt_count fallback)
{
    const double kept = cost.kept_bytes + fallback.kept_bytes,
                 passing = fmax(cost.bytes - cost.kept_bytes, fallback.peak_bytes - fallback.kept_bytes);
    return (lattask_cost){kept + passing, kept, cost.seconds};
}

double lt_guess_gap(const lattask_lattice *lattice, int modes)
{
    const double volume = (double)lattask_lattice_volume(lattice);
    return fmin((50 + 230.0 * modes) / volume, sqrt(sqrt((1 + modes) / volume)));
}

double lt_guess_staggered_iterations(const lattask_lattice *lattice, int count, const double *masses,
                                     const lattask_solve_options *solver)
{
    const double gap = lt_guess_gap(lattice, solver->deflation != NULL ? solver->deflation->info.count : 0);
    double longest = 0, total = 0;
    for (int i = 0; i < count; i++) {
        const double own =
            fmin(solver->max_iterations,
                 -0.43 * log(solver->tolerance) * sqrt(1 + 6 / (masses[i] * masses[i] + gap * gap)));
        longest = fmax(longest, own);
        total += own;
    }
    return (longest + total) / 2;
}

lattask_eigenpairs *lt_pretend_modes(lattask_lattice *twin, int modes, lattask_precision precision)
{
    if (modes == 0 || !lt_ok() || !lt_require_range("the number of modes", modes, 1, LATTASK_MAX_EIGENPAIRS))
        return NULL;
    lattask_eigenpairs *pairs = lt_eigenpairs_new(
        lt_subspace_new((lattask_space){twin, LATTASK_VECTOR, LATTASK_EVEN}, precision, modes));
    if (pairs == NULL)
        return NULL;
    const double gap = lt_guess_gap(twin, modes);
    pairs->values[modes - 1] = 4 * gap * gap;
    pairs->info.largest = LT_LARGEST_SQUARE;
    pairs->signature.mean = 1; /* as a dry run finds it, so that the shift is zero */
    return pairs;
}
