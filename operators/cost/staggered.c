/* The costs of staggered links, of their modes, and of hadrons with or without low-mode averaging. */
#include "operators/cost/estimate.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/eigen/eigensolve.h"
#include "operators/eigen/lanczos.h"
#include "operators/measure/low_modes/average.h"
#include "operators/measure/staggered/arguments.h"
#include "operators/measure/staggered/variants.h"
#include "operators/solvers/problem.h"

#include <math.h>
#include <stdlib.h>

lattask_status lattask_staggered_cost(const lattask_lattice *lattice,
                                      const lattask_staggered_options *options, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_staggered_estimate(lattice, options, cost);
    return lt_end_estimate(&dry, lt_take_cost(&dry, 1), cost);
}

/* The quarks of a dry run. The first of those that share links owns them, and their modes. */
struct dry_quarks {
    int count;
    lattask_staggered_quark each[LATTASK_MAX_MASSES];
    lattask_staggered *links[LATTASK_MAX_MASSES];
    lattask_eigenpairs *modes[LATTASK_MAX_MASSES];
};

static void pretend_quarks(const struct lt_dry *dry, const lattask_planned_quark *planned,
                           struct dry_quarks *quarks)
{
    for (int i = 0; i < quarks->count; i++) {
        int owner = 0;
        while (planned[owner].links != planned[i].links)
            owner++;
        if (owner == i &&
            LT_DRY_CALL(lattask_staggered_create(dry->gauge, planned[i].links, &quarks->links[i])))
            quarks->modes[i] = lt_pretend_modes(dry->lattice, planned[i].modes, planned[i].of_modes);
        quarks->each[i] =
            (lattask_staggered_quark){quarks->links[owner], planned[i].mass, quarks->modes[owner]};
    }
}

static double guess_iterations_of_all(const lattask_lattice *lattice, const struct dry_quarks *quarks,
                                      lattask_solve_options solver)
{
    double iterations = 0;
    for (int owner = 0; owner < quarks->count; owner++) {
        const struct lt_mass_group group = lt_quarks_on(quarks->links[owner], quarks->count, quarks->each);
        solver.deflation = quarks->modes[owner];
        iterations += lt_guess_staggered_iterations(lattice, group.count, group.masses, &solver);
    }
    return iterations;
}

static struct lt_count count_hadrons(const struct lt_dry *dry, const struct dry_quarks *quarks,
                                     const lattask_staggered_hadron_options *options,
                                     const lattask_solve_options *solver)
{
    const size_t pairs = (size_t)(quarks->count * (quarks->count + 1) / 2),
                 each = (size_t)options->momentum_count * (size_t)(options->time_count * options->hits);
    lattask_solve_report reports[LATTASK_MAX_MASSES];
    double *unread =
        lt_allocate(pairs * each * (1 + (size_t)options->meson_count),
                    2 * (size_t)lattask_lattice_dims(dry->lattice)[LT_T] * sizeof(double), "correlators");
    (void)LT_DRY_CALL(
        lattask_staggered_hadrons(quarks->count, quarks->each, options, solver,
                                  &(lattask_staggered_spectrum){unread, unread, .reports = reports}));
    free(unread);
    return lt_dry_run_take(dry->lattice);
}

/* Of a low-mode average beyond its solves, where each of the options' sources stands for so many. */
static lattask_cost low_parts_cost(const struct lt_dry *dry, const struct dry_quarks *quarks,
                                   const lattask_staggered_hadron_options *options, double repeats)
{
    const struct lt_spectrum_run m = {dry->lattice, quarks->count, quarks->each, .options = *options};
    const struct lt_low_propagator low = lt_low_propagator_of(quarks->count, quarks->each);
    free(lt_low_part_of_all(&m, &low));
    const lattask_cost of_all = lt_take_cost(dry, 1);
    free(lt_low_part_by_source(m, &low));
    return lt_in_turn(of_all, lt_take_cost(dry, repeats));
}

/* The sources of the first two batches stand for all. */
static lattask_cost hadrons_cost(const struct lt_dry *dry, const struct dry_quarks *quarks,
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
        cost = lt_with_fallback(cost, count_hadrons(dry, &heavy, &options, &solver));
    if (solver.precision == LATTASK_HALF) {
        solver.precision = LATTASK_SINGLE;
        cost = lt_with_fallback(cost, count_hadrons(dry, quarks, &options, &solver));
    }
    return lt_in_turn(low, cost);
}

static lattask_status estimate_hadrons(const lattask_lattice *lattice, int count,
                                       const lattask_planned_quark *quarks,
                                       const lattask_staggered_hadron_options *options,
                                       const lattask_solve_options *solver, bool is_averaged,
                                       lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_estimate(lattice, LATTASK_DOUBLE, 0, cost);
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
        (void)lt_take_cost(&dry, 0);
        found = hadrons_cost(&dry, &made, chosen, solving, is_averaged);
    }
    for (int i = 0; i < made.count; i++) {
        lattask_eigenpairs_free(made.modes[i]);
        lattask_staggered_free(made.links[i]);
    }
    return lt_end_estimate(&dry, found, cost);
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
    struct lt_dry dry = lt_begin_staggered_estimate(lattice, quarks, cost);
    (void)lt_take_cost(&dry, 0);
    const double host_seconds = 4e-9; /* for two dense eigenproblems, over the cube of their size */
    lattask_cost found = {0};
    if (lt_ok() && lt_require_range("the number of eigenvalues", count, 1, LATTASK_MAX_EIGENPAIRS)) {
        lattask_operator *a = lt_staggered_operator(dry.staggered, 0, LATTASK_EVEN);
        const lattask_space space = {dry.lattice, LATTASK_VECTOR, LATTASK_EVEN};
        const struct lt_lanczos_sizes sizes = lt_lanczos_sizes(count, lt_dimension_of(space));
        const int degree = 2 + (int)fmin(1000, 4.5 / lt_guess_gap(lattice, sizes.filtered));
        dry.pairs = lt_rehearse_eigensolve(a, count, options, degree);
        lattask_operator_free(a);
        found = lt_take_cost(&dry, 4 + 1.5 * lt_panels_for(sizes.capacity));
        found.seconds += host_seconds * pow(sizes.capacity, 3);
        if (lt_ok() && pairs_bytes != NULL)
            *pairs_bytes =
                lt_panels_for(count) * lt_bytes_of(space, dry.pairs->info.precision, LATTASK_PANEL);
    }
    return lt_end_estimate(&dry, found, cost);
}

lattask_status lattask_all_to_all_cost(const lattask_lattice *lattice,
                                       const lattask_staggered_options *quarks, int modes,
                                       lattask_precision of_modes, int count,
                                       const lattask_all_to_all_options *options, lattask_cost *cost)
{
    struct lt_dry dry = lt_begin_staggered_estimate(lattice, quarks, cost);
    lattask_all_to_all_options chosen = LATTASK_ALL_TO_ALL_OPTIONS;
    if (lt_take_options(&chosen, options) &&
        lt_require_range("the number of modes", modes, 1, LATTASK_MAX_EIGENPAIRS))
        dry.pairs = lt_pretend_modes(dry.lattice, modes, of_modes);
    (void)lt_take_cost(&dry, 0);
    chosen.gauge = dry.gauge;
    double masses[LATTASK_MAX_MASSES], unwritten = 0;
    for (int i = 0; i < LATTASK_MAX_MASSES; i++)
        masses[i] = 1;
    (void)LT_DRY_CALL(lattask_all_to_all(dry.staggered, dry.pairs, count, masses, &chosen, &unwritten));
    return lt_end_estimate(&dry, lt_take_cost(&dry, 1), cost);
}
