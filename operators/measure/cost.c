/* What whole operations take, counted in dry runs of the calls themselves. Only the solvers' numbers of
 * iterations are guessed. */
#include <lattask/cost.h>

#include "operators/dirac/staggered/operator.h"
#include "operators/dirac/wilson/fields.h"
#include "operators/eigen/eigensolve.h"
#include "operators/eigen/lanczos.h"
#include "operators/gauge/chain.h"
#include "operators/measure/low_mode_average.h"
#include "operators/measure/pion.h"
#include "operators/measure/staggered_arguments.h"
#include "operators/measure/variants.h"
#include "operators/multigrid/set_up.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"

#include <lattask/gauge.h>
#include <lattask/paths.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Fields change places in a step, and each gets halos of its own, so one step would not show all the memory.
 */
enum { COUNTED_STEPS = 2 };

/* What a dry run has made. */
struct dry {
    lattask_lattice *lattice;
    lattask_field *gauge;
    lattask_smoother *smoother;
    lattask_staggered *staggered;
    lattask_wilson *wilson;
    lattask_eigenpairs *pairs;
    lattask_multigrid *multigrid;
};

#define DRY_CALL(call) (lt_ok() && lt_try(call))

/* With a gauge field, which is not counted. */
static struct dry begin(const lattask_lattice *lattice, lattask_precision precision, double repeats,
                        const lattask_cost *cost)
{
    struct dry dry = {0};
    if (LT_REQUIRE(lattice != NULL && cost != NULL, "the lattice or the place for the cost is NULL") &&
        LT_REQUIRE(precision <= LATTASK_SINGLE, "a gauge field has double or single precision") &&
        lt_require_range("the count", repeats, 0, INFINITY))
        dry.lattice = lt_dry_run_begin(lattice);
    (void)DRY_CALL(lattask_gauge_create(dry.lattice, precision, &dry.gauge));
    return dry;
}

static lattask_status end(struct dry *dry, lattask_cost found, lattask_cost *cost)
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

/* Of the work since the last call, if that were done so many times over. */
static lattask_cost take(const struct dry *dry, double repeats)
{
    const struct lt_count count = lt_dry_run_take(dry->lattice);
    return (lattask_cost){count.peak_bytes, count.kept_bytes, repeats * count.seconds};
}

/* For work whose solvers have submitted all their iterations, as those with a fixed number do. */
static lattask_cost as_submitted(struct lt_count count)
{
    return (lattask_cost){count.peak_bytes, count.kept_bytes,
                          count.seconds + count.iterations * count.seconds_per_iteration};
}

static lattask_cost in_turn(lattask_cost first, lattask_cost second)
{
    return (lattask_cost){fmax(first.bytes, first.kept_bytes + second.bytes),
                          first.kept_bytes + second.kept_bytes, first.seconds + second.seconds};
}

lattask_status lattask_field_cost(lattask_space space, lattask_precision precision, int batch,
                                  lattask_cost *cost)
{
    struct dry dry = begin(space.lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    lattask_field *field = NULL;
    space.lattice = dry.lattice;
    (void)DRY_CALL(lattask_field_create(space, precision, batch, &field));
    const lattask_cost found = take(&dry, 1);
    lattask_field_free(field);
    return end(&dry, found, cost);
}

lattask_status lattask_gauge_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  double measurements, lattask_cost *cost)
{
    struct dry dry = begin(lattice, precision, measurements, cost);
    const lattask_cost field = take(&dry, 0);
    lattask_result *plaquette = NULL, *topology = NULL;
    (void)(DRY_CALL(lattask_result_create(dry.lattice, &plaquette)) &&
           DRY_CALL(lattask_result_create(dry.lattice, &topology)) &&
           DRY_CALL(lattask_plaquette(dry.gauge, plaquette)) &&
           DRY_CALL(lattask_topology(dry.gauge, topology)));
    lattask_result_free(plaquette);
    lattask_result_free(topology);
    return end(&dry, in_turn(field, take(&dry, measurements)), cost);
}

lattask_status lattask_chain_cost(const lattask_lattice *lattice, const lattask_chain_options *options,
                                  double updates, lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, updates, cost);
    const lattask_cost field = take(&dry, 0);
    lattask_chain_options chosen = LATTASK_CHAIN_OPTIONS;
    (void)(lt_ok() && lt_take_options(&chosen, options) &&
           DRY_CALL(lattask_chain_update(dry.gauge, chosen.beta, chosen.seed, 0)));
    lattask_cost found = in_turn(field, take(&dry, updates));
    lattask_result *plaquette = NULL;
    (void)(DRY_CALL(lattask_result_create(dry.lattice, &plaquette)) &&
           DRY_CALL(lattask_plaquette(dry.gauge, plaquette)));
    const lattask_cost measuring = take(&dry, updates);
    lattask_result_free(plaquette);
    found.bytes += LT_UPDATES_AHEAD * measuring.bytes;
    found.seconds += measuring.seconds;
    return end(&dry, found, cost);
}

static struct dry begin_smoothing(const lattask_lattice *lattice, lattask_precision precision, double steps,
                                  const lattask_cost *cost)
{
    struct dry dry = begin(lattice, precision, steps, cost);
    (void)take(&dry, 0);
    (void)DRY_CALL(lattask_smoother_create(dry.gauge, &dry.smoother));
    return dry;
}

lattask_status lattask_smear_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  const lattask_smear_options *options, double steps, lattask_cost *cost)
{
    struct dry dry = begin_smoothing(lattice, precision, steps, cost);
    (void)DRY_CALL(lattask_smear(dry.smoother, options, COUNTED_STEPS));
    return end(&dry, take(&dry, steps / COUNTED_STEPS), cost);
}

lattask_status lattask_flow_cost(const lattask_lattice *lattice, lattask_precision precision,
                                 lattask_flow_action action, bool adaptive, double steps, lattask_cost *cost)
{
    const double dry_error = 1; /* as the tolerance, it lets each step pass at the first try */
    double dt = 0.01, taken = 0;
    struct dry dry = begin_smoothing(lattice, precision, steps, cost);
    for (int step = 0; step < COUNTED_STEPS; step++)
        (void)DRY_CALL(adaptive ? lattask_flow_adaptive(dry.smoother, action, dry_error, &dt, &taken)
                                : lattask_flow(dry.smoother, action, dt, 1));
    return end(&dry, take(&dry, steps / COUNTED_STEPS), cost);
}

/* A rough field takes about 32 sweeps for each site along x. */
lattask_status lattask_gauge_fix_cost(const lattask_lattice *lattice, const lattask_fix_options *options,
                                      lattask_cost *cost)
{
    enum { COUNTED_SWEEPS = 20 };
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    lattask_fix_options chosen = LATTASK_FIX_OPTIONS;
    const double sweeps = lt_ok() && lt_take_options(&chosen, options)
                              ? fmin(chosen.max_iterations, 32.0 * lattice->dims[LT_X])
                              : 0;
    chosen.max_iterations = COUNTED_SWEEPS;
    chosen.tolerance = DBL_MIN;
    chosen.progress = NULL;
    (void)DRY_CALL(lattask_gauge_fix(dry.gauge, &chosen, NULL, &(lattask_fix_report){0}));
    return end(&dry, take(&dry, sweeps / COUNTED_SWEEPS), cost);
}

lattask_status lattask_loops_cost(const lattask_lattice *lattice, int r_max, int t_max, lattask_cost *cost)
{
    enum { COUNTED_HEIGHTS = 3 }; /* by then each field has had its halos */
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    double loops[COUNTED_HEIGHTS * LATTASK_MAX_EXTENT];
    (void)DRY_CALL(lattask_action_loops(dry.gauge, loops));
    const lattask_cost of_action = take(&dry, 1);
    const int heights = t_max < COUNTED_HEIGHTS ? t_max : COUNTED_HEIGHTS;
    (void)DRY_CALL(lattask_wilson_loops(dry.gauge, r_max, heights, loops));
    return end(&dry, in_turn(of_action, take(&dry, t_max / fmax(1, heights))), cost);
}

static struct dry begin_staggered(const lattask_lattice *lattice, const lattask_staggered_options *options,
                                  const lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    (void)DRY_CALL(lattask_staggered_create(dry.gauge, options, &dry.staggered));
    return dry;
}

lattask_status lattask_staggered_cost(const lattask_lattice *lattice,
                                      const lattask_staggered_options *options, lattask_cost *cost)
{
    struct dry dry = begin_staggered(lattice, options, cost);
    return end(&dry, take(&dry, 1), cost);
}

static struct dry begin_wilson(const lattask_lattice *lattice, const lattask_wilson_options *options,
                               const lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    (void)DRY_CALL(lattask_wilson_create(dry.gauge, options, &dry.wilson));
    return dry;
}

lattask_status lattask_wilson_cost(const lattask_lattice *lattice, const lattask_wilson_options *options,
                                   lattask_precision precision, lattask_cost *cost)
{
    struct dry dry = begin_wilson(lattice, options, cost);
    LT_REQUIRE(precision <= LATTASK_HALF, "unknown precision %u", precision);
    for (lattask_precision raised = precision; raised != LATTASK_DOUBLE && lt_ok(); raised--)
        (void)lt_wilson_in(dry.wilson, raised);
    return end(&dry, take(&dry, 1), cost);
}

/* Half the size of D's eigenvalue above so many, on a field of a usual coupling. The condensate spaces the
 * lowest evenly, and the rest lie as those of free quarks do. */
static double guess_gap(const lattask_lattice *lattice, int modes)
{
    const double volume = (double)lattask_lattice_volume(lattice);
    return fmin((50 + 230.0 * modes) / volume, sqrt(sqrt((1 + modes) / volume)));
}

/* Of CG. A multi-shift solve lasts as long as its lightest mass, and leaves about half of the others'
 * iterations. */
static double guess_staggered_iterations(const lattask_lattice *lattice, int count, const double *masses,
                                         const lattask_solve_options *solver)
{
    const double gap = guess_gap(lattice, solver->deflation != NULL ? solver->deflation->info.count : 0);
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

static bool take_first_batch(struct batch *batch, const struct dry *dry, const lattask_pion_options *options,
                             const lattask_solve_options *solver)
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

static struct lt_count count_batch(const struct dry *dry, const struct batch *batch,
                                   lattask_solve_options solver)
{
    lattask_solve_report reports[LATTASK_MAX_MASSES];
    double *correlators = lt_allocate((size_t)batch->mass_count * (size_t)batch->count,
                                      (size_t)dry->lattice->dims[LT_T] * sizeof(double), "correlators");
    (void)DRY_CALL(
        dry->wilson != NULL
            ? lattask_wilson_pion(dry->wilson, &batch->sources, &solver, correlators, reports, NULL)
            : lattask_staggered_pion(dry->staggered, batch->mass_count, batch->masses, &batch->sources,
                                     &solver, correlators, reports));
    free(correlators);
    return lt_dry_run_take(dry->lattice);
}

static lattask_cost with_fallback(lattask_cost cost, struct lt_count fallback)
{
    const double kept = cost.kept_bytes + fallback.kept_bytes,
                 passing = fmax(cost.bytes - cost.kept_bytes, fallback.peak_bytes - fallback.kept_bytes);
    return (lattask_cost){kept + passing, kept, cost.seconds};
}

/* There is room for the first thing that a stalled solve turns to: single precision after half, or else CG.
 */
static lattask_cost pion_cost(const struct dry *dry, const struct batch *batch, double iterations)
{
    const struct lt_count count = count_batch(dry, batch, batch->solver);
    lattask_cost cost = {count.peak_bytes, count.kept_bytes,
                         batch->repeats * (count.seconds + iterations * count.seconds_per_iteration)};
    if (batch->solver.deflation != NULL && batch->mass_count > 1) { /* which may be too heavy for the modes */
        struct batch together = *batch;
        together.solver.deflation = NULL;
        cost = with_fallback(cost, count_batch(dry, &together, together.solver));
    }
    lattask_solve_options next = batch->solver;
    if (next.precision == LATTASK_HALF)
        next.precision = LATTASK_SINGLE;
    else if (dry->wilson != NULL && next.solver != LATTASK_CG)
        next.solver = LATTASK_CG;
    else
        return cost;
    next.multigrid = next.solver == LATTASK_MULTIGRID ? next.multigrid : NULL;
    return with_fallback(cost, count_batch(dry, batch, next));
}

/* Pairs with no content, which seem to pay for any mass. */
static lattask_eigenpairs *pretend_modes(lattask_lattice *twin, int modes, lattask_precision precision)
{
    if (modes == 0 || !lt_ok() || !lt_require_range("the number of modes", modes, 1, LATTASK_MAX_EIGENPAIRS))
        return NULL;
    lattask_eigenpairs *pairs = lt_eigenpairs_new(
        lt_subspace_new((lattask_space){twin, LATTASK_VECTOR, LATTASK_EVEN}, precision, modes));
    if (pairs == NULL)
        return NULL;
    const double gap = guess_gap(twin, modes);
    pairs->values[modes - 1] = 4 * gap * gap;
    pairs->info.largest = LT_LARGEST_SQUARE;
    pairs->signature.mean = 1; /* as a dry run finds it, so that the shift is zero */
    return pairs;
}

lattask_status lattask_deflated_pion_cost(const lattask_lattice *lattice,
                                          const lattask_staggered_options *quarks, int count,
                                          const double *masses, const lattask_pion_options *options,
                                          const lattask_solve_options *solver, int modes,
                                          lattask_precision of_modes, lattask_cost *cost)
{
    struct dry dry = begin_staggered(lattice, quarks, cost);
    dry.pairs = pretend_modes(dry.lattice, modes, of_modes);
    (void)take(&dry, 0);
    struct batch batch = {.mass_count = count, .masses = masses};
    lattask_cost found = {0};
    if (lt_ok() && lt_check_masses(count, masses) && take_first_batch(&batch, &dry, options, solver))
        found = pion_cost(&dry, &batch, guess_staggered_iterations(lattice, count, masses, &batch.solver));
    return end(&dry, found, cost);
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

/* The quarks of a dry run. The first of those that share links owns them, and their modes. */
struct dry_quarks {
    int count;
    lattask_staggered_quark each[LATTASK_MAX_MASSES];
    lattask_staggered *links[LATTASK_MAX_MASSES];
    lattask_eigenpairs *modes[LATTASK_MAX_MASSES];
};

static void pretend_quarks(const struct dry *dry, const lattask_planned_quark *planned,
                           struct dry_quarks *quarks)
{
    for (int i = 0; i < quarks->count; i++) {
        int owner = 0;
        while (planned[owner].links != planned[i].links)
            owner++;
        if (owner == i && DRY_CALL(lattask_staggered_create(dry->gauge, planned[i].links, &quarks->links[i])))
            quarks->modes[i] = pretend_modes(dry->lattice, planned[i].modes, planned[i].of_modes);
        quarks->each[i] =
            (lattask_staggered_quark){quarks->links[owner], planned[i].mass, quarks->modes[owner]};
    }
}

static double guess_iterations_of_all(const lattask_lattice *lattice, const struct dry_quarks *quarks,
                                      lattask_solve_options solver)
{
    double iterations = 0;
    for (int owner = 0; owner < quarks->count; owner++) {
        const lattask_mass_group group = lt_quarks_on(quarks->links[owner], quarks->count, quarks->each);
        solver.deflation = quarks->modes[owner];
        iterations += guess_staggered_iterations(lattice, group.count, group.masses, &solver);
    }
    return iterations;
}

static struct lt_count count_hadrons(const struct dry *dry, const struct dry_quarks *quarks,
                                     const lattask_staggered_hadron_options *options,
                                     const lattask_solve_options *solver)
{
    const size_t pairs = (size_t)(quarks->count * (quarks->count + 1) / 2),
                 each = (size_t)options->momentum_count * (size_t)(options->time_count * options->hits);
    lattask_solve_report reports[LATTASK_MAX_MASSES];
    double *unread =
        lt_allocate(pairs * each * (1 + (size_t)options->meson_count),
                    2 * (size_t)lattask_lattice_dims(dry->lattice)[LT_T] * sizeof(double), "correlators");
    (void)DRY_CALL(
        lattask_staggered_hadrons(quarks->count, quarks->each, options, solver,
                                  &(lattask_staggered_spectrum){unread, unread, .reports = reports}));
    free(unread);
    return lt_dry_run_take(dry->lattice);
}

/* Of a low-mode average beyond its solves, where each of the options' sources stands for so many. */
static lattask_cost low_parts_cost(const struct dry *dry, const struct dry_quarks *quarks,
                                   const lattask_staggered_hadron_options *options, double repeats)
{
    const struct lt_spectrum_run m = {dry->lattice, quarks->count, quarks->each, .options = *options};
    const struct lt_low_propagator low = lt_low_propagator_of(quarks->count, quarks->each);
    free(lt_low_part_of_all(&m, &low));
    const lattask_cost of_all = take(dry, 1);
    free(lt_low_part_by_source(m, &low));
    return in_turn(of_all, take(dry, repeats));
}

/* The sources of the first two batches stand for all. */
static lattask_cost hadrons_cost(const struct dry *dry, const struct dry_quarks *quarks,
                                 lattask_staggered_hadron_options options, lattask_solve_options solver,
                                 bool is_averaged)
{
    const struct lt_variants variants = lt_variants_of(&options);
    free(variants.each);
    if (!lt_ok())
        return (lattask_cost){0};
    const int per_batch = lt_variants_per_batch(&variants, options.batch),
              all = options.time_count * options.hits,
              enough = (2 * per_batch + variants.count - 1) / variants.count;
    options.hits = options.hits < enough ? options.hits : enough;
    const int times = (enough + options.hits - 1) / options.hits;
    options.time_count = options.time_count < times ? options.time_count : times;
    options.gauge = dry->gauge;
    options.skipped = NULL;
    options.keep = NULL;
    options.recall = NULL;
    solver.progress = NULL;

    const double repeats = (double)all / (options.time_count * options.hits);
    const lattask_cost low = is_averaged ? low_parts_cost(dry, quarks, &options, repeats) : (lattask_cost){0};
    const struct lt_count count = count_hadrons(dry, quarks, &options, &solver);
    const double batches = fmax(1, (double)all * variants.count / per_batch);
    lattask_cost cost = {count.peak_bytes, count.kept_bytes,
                         repeats * count.seconds + batches * count.seconds_per_iteration *
                                                       guess_iterations_of_all(dry->lattice, quarks, solver)};
    struct dry_quarks heavy = *quarks; /* too heavy for their modes, they share a solve */
    bool has_modes = false;
    for (int i = 0; i < heavy.count; i++) {
        has_modes = has_modes || heavy.each[i].deflation != NULL;
        heavy.each[i].deflation = NULL;
    }
    if (has_modes && heavy.count > 1)
        cost = with_fallback(cost, count_hadrons(dry, &heavy, &options, &solver));
    if (solver.precision == LATTASK_HALF) {
        solver.precision = LATTASK_SINGLE;
        cost = with_fallback(cost, count_hadrons(dry, quarks, &options, &solver));
    }
    return in_turn(low, cost);
}

static lattask_status estimate_hadrons(const lattask_lattice *lattice, int count,
                                       const lattask_planned_quark *quarks,
                                       const lattask_staggered_hadron_options *options,
                                       const lattask_solve_options *solver, bool is_averaged,
                                       lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_staggered_hadron_options chosen = LATTASK_STAGGERED_HADRON_OPTIONS;
    lattask_solve_options solving = LATTASK_SOLVE_OPTIONS;
    struct dry_quarks made = {0};
    lattask_cost found = {0};
    if (lt_ok() && LT_GIVEN(quarks) &&
        lt_require_range("the number of quarks", count, 1, LATTASK_MAX_MASSES) &&
        lt_take_options(&chosen, options) && lt_take_options(&solving, solver) &&
        lt_check_staggered_hadrons(lattice, &chosen) && (!is_averaged || lt_check_averaging(&chosen))) {
        made.count = count;
        pretend_quarks(&dry, quarks, &made);
        (void)take(&dry, 0);
        found = hadrons_cost(&dry, &made, chosen, solving, is_averaged);
    }
    for (int i = 0; i < made.count; i++) {
        lattask_eigenpairs_free(made.modes[i]);
        lattask_staggered_free(made.links[i]);
    }
    return end(&dry, found, cost);
}

lattask_status lattask_staggered_hadrons_cost(const lattask_lattice *lattice, int count,
                                              const lattask_planned_quark *quarks,
                                              const lattask_staggered_hadron_options *options,
                                              const lattask_solve_options *solver, lattask_cost *cost)
{
    return estimate_hadrons(lattice, count, quarks, options, solver, false, cost);
}

lattask_status lattask_low_mode_average_cost(const lattask_lattice *lattice, int count,
                                             const lattask_planned_quark *quarks,
                                             const lattask_staggered_hadron_options *options,
                                             const lattask_solve_options *solver, lattask_cost *cost)
{
    return estimate_hadrons(lattice, count, quarks, options, solver, true, cost);
}

/* The basis is filled about one and a half times, and the survey takes as long as four steps. */
lattask_status lattask_staggered_eigen_cost(const lattask_lattice *lattice,
                                            const lattask_staggered_options *quarks, int count,
                                            const lattask_eigen_options *options, lattask_cost *cost,
                                            double *pairs_bytes)
{
    struct dry dry = begin_staggered(lattice, quarks, cost);
    (void)take(&dry, 0);
    const double host_seconds = 4e-9; /* for two dense eigenproblems, over the cube of their size */
    lattask_cost found = {0};
    if (lt_ok() && lt_require_range("the number of eigenvalues", count, 1, LATTASK_MAX_EIGENPAIRS)) {
        lattask_operator *a = lt_staggered_operator(dry.staggered, 0, LATTASK_EVEN);
        const lattask_space space = {dry.lattice, LATTASK_VECTOR, LATTASK_EVEN};
        const struct lt_lanczos_sizes sizes = lt_lanczos_sizes(count, lt_dimension_of(space));
        const int degree = 2 + (int)fmin(1000, 4.5 / guess_gap(lattice, sizes.filtered));
        dry.pairs = lt_rehearse_eigensolve(a, count, options, degree);
        lattask_operator_free(a);
        found = take(&dry, 4 + 1.5 * lt_panels_for(sizes.capacity));
        found.seconds += host_seconds * pow(sizes.capacity, 3);
        if (lt_ok() && pairs_bytes != NULL)
            *pairs_bytes =
                lt_panels_for(count) * lt_bytes_of(space, dry.pairs->info.precision, LATTASK_PANEL);
    }
    return end(&dry, found, cost);
}

lattask_status lattask_all_to_all_cost(const lattask_lattice *lattice,
                                       const lattask_staggered_options *quarks, int modes,
                                       lattask_precision of_modes, int count,
                                       const lattask_all_to_all_options *options, lattask_cost *cost)
{
    struct dry dry = begin_staggered(lattice, quarks, cost);
    lattask_all_to_all_options chosen = LATTASK_ALL_TO_ALL_OPTIONS;
    if (lt_take_options(&chosen, options) &&
        lt_require_range("the number of modes", modes, 1, LATTASK_MAX_EIGENPAIRS))
        dry.pairs = pretend_modes(dry.lattice, modes, of_modes);
    (void)take(&dry, 0);
    chosen.gauge = dry.gauge;
    double masses[LATTASK_MAX_MASSES], unwritten = 0;
    for (int i = 0; i < LATTASK_MAX_MASSES; i++)
        masses[i] = 1;
    (void)DRY_CALL(lattask_all_to_all(dry.staggered, dry.pairs, count, masses, &chosen, &unwritten));
    return end(&dry, take(&dry, 1), cost);
}

/* From an operator that goes again. */
static void set_up(struct dry *dry, const lattask_wilson_options *quarks, lattask_multigrid_options options)
{
    lattask_wilson *wilson = NULL;
    options.progress = NULL;
    (void)(DRY_CALL(lattask_wilson_create(dry->gauge, quarks, &wilson)) &&
           DRY_CALL(lattask_multigrid_create(wilson, &options, &dry->multigrid)));
    lattask_wilson_free(wilson);
}

lattask_status lattask_multigrid_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                      const lattask_multigrid_options *options, lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    (void)take(&dry, 0);
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    if (lt_take_options(&chosen, options))
        set_up(&dry, quarks, chosen);
    return end(&dry, as_submitted(lt_dry_run_take(dry.lattice)), cost);
}

/* For a set-up that is not counted. Its iterations decide no size, and would be most of the dry run. */
static void pretend_set_up(struct dry *dry, const lattask_wilson_options *quarks,
                           lattask_multigrid_options options)
{
    for (int level = 0; level < LATTASK_MAX_LEVELS; level++)
        options.level[level].setup_iterations = 1;
    set_up(dry, quarks, options);
}

/* Ends the dry run, and counts nothing of what that has made so far. An operator makes its own multigrid
 * during its first solve, while the sources take memory too. */
static lattask_status end_with_wilson_pion(struct dry *dry, const lattask_wilson_options *quarks,
                                           const lattask_pion_options *options,
                                           const lattask_solve_options *solver, lattask_cost *cost)
{
    (void)take(dry, 0);
    (void)DRY_CALL(lattask_wilson_create(dry->gauge, quarks, &dry->wilson));
    struct batch batch = {.mass_count = 1};
    lattask_cost found = take(dry, 1);
    if (dry->wilson != NULL && take_first_batch(&batch, dry, options, solver)) {
        if (batch.solver.solver == LATTASK_MULTIGRID && dry->multigrid == NULL)
            found = in_turn(found, as_submitted(count_batch(dry, &batch, batch.solver)));
        found = in_turn(
            found, pion_cost(dry, &batch, guess_wilson_iterations(&dry->wilson->options, &batch.solver)));
    }
    found.kept_bytes = 0; /* the operator goes too */
    return end(dry, found, cost);
}

lattask_status lattask_wilson_pion_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                        const lattask_pion_options *options,
                                        const lattask_solve_options *solver, lattask_cost *cost)
{
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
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
    struct dry dry = begin(lattice, LATTASK_DOUBLE, 0, cost);
    lattask_wilson_options at_set_up = LATTASK_WILSON_OPTIONS;
    lattask_multigrid_options chosen = LATTASK_MULTIGRID_OPTIONS;
    if (lt_take_options(&at_set_up, quarks) && lt_take_options(&chosen, multigrid)) {
        at_set_up.kappa = set_up_kappa;
        pretend_set_up(&dry, &at_set_up, chosen);
    }
    return end_with_wilson_pion(&dry, quarks, options, solver, cost);
}
