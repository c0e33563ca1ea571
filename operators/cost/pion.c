/* The costs of pions of either action, and of Wilson quarks' operators and multigrid. */
#include "operators/measure/pion.h"
#include "operators/cost/estimate.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/dirac/wilson/fields.h"
#include "operators/eigen/pairs.h"
#include "operators/multigrid/set_up.h"
#include "operators/solvers/problem.h"

#include <math.h>
#include <stdlib.h>

static struct lt_dry begin_wilson(const lattask_lattice *lattice, const lattask_wilson_options *options,
                                  const lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    (void)LT_DRY_CALL(lattask_wilson_create(dry.gauge, options, &dry.wilson));
    return dry;
}

lattask_status lattask_wilson_cost(const lattask_lattice *lattice, const lattask_wilson_options *options,
                                   lattask_precision precision, lattask_cost *cost)
{
    struct lt_dry dry = begin_wilson(lattice, options, cost);
    LT_REQUIRE(precision <= LATTASK_HALF, "unknown precision %u", precision);
    for (lattask_precision raised = precision; raised != LATTASK_DOUBLE && lt_ok(); raised--)
        (void)lt_wilson_in(dry.wilson, raised);
    return lt_end_estimate(&dry, lt_take_cost(&dry, 1), cost);
}

/* The critical kappa is not known here. It is near 0.157 for Wilson's action, and lower with a clover term.
 * Multigrid gains a digit in two outer iterations, at any mass. */
static double guess_wilson_iterations(const lattask_wilson_options *wilson,
                                      const lattask_solve_options *solver)
{
    if (solver->solver == LATTASK_MULTIGRID)
        return fmin(solver->max_iterations, -2 * log10(solver->tolerance));
    const double mass = fmax(0.02, 0.5 / wilson->kappa - 0.5 / (0.157 - 0.012 * fmin(fabs(wilson->csw), 2)));
    return fmin(solver->max_iterations, -log(solver->tolerance) * (0.3 + 0.4 / mass));
}

/* The first batch of a pion's sources, which stands for all. */
struct batch {
    int mass_count;
    const double *masses; /* of staggered quarks */
    lattask_pion_options sources;
    int count, times[LATTASK_MAX_BATCH];
    double repeats;
    lattask_solve_options solver;
};

static bool take_first_batch(struct batch *batch, const struct lt_dry *dry,
                             const lattask_pion_options *options, const lattask_solve_options *solver)
{
    lattask_pion_options *sources = &batch->sources;
    *sources = (lattask_pion_options)LATTASK_PION_OPTIONS;
    batch->solver = (lattask_solve_options)LATTASK_SOLVE_OPTIONS;
    if (!lt_take_options(sources, options) || !lt_take_options(&batch->solver, solver) ||
        !lt_check_solve_options(&batch->solver) || !lt_check_source_counts(sources, dry->lattice))
        return false;
    const int all = sources->time_count * sources->hits,
              most = lt_sources_per_batch(sources, dry->wilson != NULL ? LATTASK_SPINOR : LATTASK_VECTOR);
    batch->count = all < most ? all : most;
    batch->repeats = (double)all / batch->count;
    for (int i = 0; i < batch->count; i++)
        batch->times[i] = i;
    sources->times = batch->times;
    sources->time_count = sources->source == LATTASK_POINT ? batch->count : 1;
    sources->hits = batch->count / sources->time_count;
    sources->keep = NULL;
    sources->recall = NULL;
    sources->skipped = NULL;
    batch->solver.progress = NULL;
    batch->solver.deflation = dry->pairs;
    batch->solver.multigrid = batch->solver.solver == LATTASK_MULTIGRID ? dry->multigrid : NULL;
    return true;
}

static struct lt_count count_batch(const struct lt_dry *dry, const struct batch *batch,
                                   lattask_solve_options solver)
{
    lattask_solve_report reports[LATTASK_MAX_MASSES];
    double *correlators = lt_allocate((size_t)batch->mass_count * (size_t)batch->count,
                                      (size_t)dry->lattice->dims[LT_T] * sizeof(double), "correlators");
    (void)LT_DRY_CALL(
        dry->wilson != NULL
            ? lattask_wilson_pion(dry->wilson, &batch->sources, &solver, correlators, reports, NULL)
            : lattask_staggered_pion(dry->staggered, batch->mass_count, batch->masses, &batch->sources,
                                     &solver, correlators, reports));
    free(correlators);
    return lt_dry_run_take(dry->lattice);
}

/* There is room for the first thing that a stalled solve turns to: single precision after half, or else CG.
 */
static lattask_cost pion_cost(const struct lt_dry *dry, const struct batch *batch, double iterations)
{
    const struct lt_count count = count_batch(dry, batch, batch->solver);
    lattask_cost cost = {count.peak_bytes, count.kept_bytes,
                         batch->repeats * (count.seconds + iterations * count.seconds_per_iteration)};
    if (batch->solver.deflation != NULL && batch->mass_count > 1) { /* which may be too heavy for the modes */
        struct batch together = *batch;
        together.solver.deflation = NULL;
        cost = lt_with_fallback(cost, count_batch(dry, &together, together.solver));
    }
    lattask_solve_options next = batch->solver;
    if (next.precision == LATTASK_HALF)
        next.precision = LATTASK_SINGLE;
    else if (dry->wilson != NULL && next.solver != LATTASK_CG)
        next.solver = LATTASK_CG;
    else
        return cost;
    next.multigrid = next.solver == LATTASK_MULTIGRID ? next.multigrid : NULL;
    return lt_with_fallback(cost, count_batch(dry, batch, next));
}

lattask_status lattask_deflated_pion_cost(const lattask_lattice *lattice,
                                          const lattask_staggered_options *quarks, int count,
                                          const double *masses, const lattask_pion_options *options,
                                          const lattask_solve_options *solver, int modes,
                                          lattask_precision of_modes, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_staggered_estimate(lattice, quarks, cost);
    dry.pairs = lt_pretend_modes(dry.lattice, modes, of_modes);
    (void)lt_take_cost(&dry, 0);
    struct batch batch = {.mass_count = count, .masses = masses};
    lattask_cost found = {0};
    if (lt_ok() && lt_check_masses(count, masses) && take_first_batch(&batch, &dry, options, solver))
        found = pion_cost(&dry, &batch, lt_guess_staggered_iterations(lattice, count, masses, &batch.solver));
    return lt_end_estimate(&dry, found, cost);
}

lattask_status lattask_staggered_pion_cost(const lattask_lattice *lattice,
                                           const lattask_staggered_options *quarks, int count,
                                           const double *masses, const lattask_pion_options *options,
                                           const lattask_solve_options *solver, lattask_cost *cost)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!lt_take_options(&chosen, solver))
        return lt_finish();
    const lattask_eigen_info modes =
        chosen.deflation != NULL ? chosen.deflation->info : (lattask_eigen_info){0};
    return lattask_deflated_pion_cost(lattice, quarks, count, masses, options, solver, modes.count,
                                      modes.precision, cost);
}

/* From an operator that goes again. */
static void set_up(struct lt_dry *dry, const lattask_wilson_options *quarks,
                   lattask_multigrid_options options)
{
    lattask_wilson *wilson = NULL;
    options.progress = NULL;
    (void)(LT_DRY_CALL(lattask_wilson_create(dry->gauge, quarks, &wilson)) &&
           LT_DRY_CALL(lattask_multigrid_create(wilson, &options, &dry->multigrid)));
    lattask_wilson_free(wilson);
}

lattask_status lattask_multigrid_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                      const lattask_multigrid_options *options, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    if (lt_take_options(&chosen, options))
        set_up(&dry, quarks, chosen);
    return lt_end_estimate(&dry, lt_as_submitted(lt_dry_run_take(dry.lattice)), cost);
}

/* For a set-up that is not counted. Its iterations decide no size, and would be most of the dry run. */
static void pretend_set_up(struct lt_dry *dry, const lattask_wilson_options *quarks,
                           lattask_multigrid_options options)
{
    for (int level = 0; level < LATTASK_MAX_LEVELS; level++)
        options.level[level].setup_iterations = 1;
    set_up(dry, quarks, options);
}

/* Ends the dry run, and counts nothing of what that has made so far. An operator makes its own multigrid
 * during its first solve, while the sources take memory too. */
static lattask_status end_with_wilson_pion(struct lt_dry *dry, const lattask_wilson_options *quarks,
                                           const lattask_pion_options *options,
                                           const lattask_solve_options *solver, lattask_cost *cost)
{
    (void)lt_take_cost(dry, 0);
    (void)LT_DRY_CALL(lattask_wilson_create(dry->gauge, quarks, &dry->wilson));
    struct batch batch = {.mass_count = 1};
    lattask_cost found = lt_take_cost(dry, 1);
    if (dry->wilson != NULL && take_first_batch(&batch, dry, options, solver)) {
        if (batch.solver.solver == LATTASK_MULTIGRID && dry->multigrid == NULL)
            found = lt_in_turn(found, lt_as_submitted(count_batch(dry, &batch, batch.solver)));
        found = lt_in_turn(
            found, pion_cost(dry, &batch, guess_wilson_iterations(&dry->wilson->options, &batch.solver)));
    }
    found.kept_bytes = 0; /* the operator goes too */
    return lt_end_estimate(dry, found, cost);
}

lattask_status lattask_wilson_pion_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                        const lattask_pion_options *options,
                                        const lattask_solve_options *solver, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (lt_take_options(&chosen, solver) && chosen.solver == LATTASK_MULTIGRID && chosen.multigrid != NULL)
        pretend_set_up(&dry, &chosen.multigrid->quarks, chosen.multigrid->options);
    return end_with_wilson_pion(&dry, quarks, options, solver, cost);
}

lattask_status lattask_multigrid_pion_cost(const lattask_lattice *lattice,
                                           const lattask_wilson_options *quarks,
                                           const lattask_pion_options *options,
                                           const lattask_solve_options *solver,
                                           const lattask_multigrid_options *multigrid, double set_up_kappa,
                                           lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_wilson_options at_set_up = LATTASK_WILSON_OPTIONS;
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    if (lt_take_options(&at_set_up, quarks) && lt_take_options(&chosen, multigrid)) {
        at_set_up.kappa = set_up_kappa;
        pretend_set_up(&dry, &at_set_up, chosen);
    }
    return end_with_wilson_pion(&dry, quarks, options, solver, cost);
}
