/* What whole operations take, per site. The sizes follow the fields that their builders make. The flops and
 * bytes of a step are those at which the cost model gives the times that `lattask bench` measures. */
#include <lattask/cost.h>

#include "codelets/gauge/rectangles.h"
#include "codelets/staggered/link_form.h"
#include "codelets/wilson/clover.h"
#include "codelets/wilson/links.h"
#include "operators/dirac/staggered/operator.h"
#include "operators/dirac/wilson/fields.h"
#include "operators/solvers/problem.h"
#include "runtime/base/error.h"
#include "runtime/lattice/field.h"
#include <lattask/site/sizes.h>

#include <math.h>

enum { GAUGE = LT_DIRECTIONS * LT_MATRIX_REALS, GENERATORS = LT_DIRECTIONS * LT_GENERATOR_REALS };

static const double stout_flops = 13e3, improved_flops = 33e3;

struct work {
    double kernels, flops, bytes;
    lattask_precision precision;
};

static double share_of(const lattask_lattice *lattice)
{
    return (double)lt_local_planes(lattice) / lattice->dims[LT_Z] / lattice->dims[LT_T];
}

/* Padding and halos count, and a twentieth for the sums' scratch. */
static double field_bytes(const lattask_lattice *lattice, lattask_precision precision, double reals)
{
    const struct lt_tile tile = lt_tile_of(lattice, 0);
    const bool has_halos = !lt_tiles_share_memory(lattice, 0, lattice->tile_count - 1);
    double sites = 2.0 * tile.blocks * LT_BLOCK;
    for (int axis = 0; axis < 2; axis++)
        sites *=
            lattice->dims[LT_Z + axis] + (has_halos && lattice->grid[axis] > 1 ? 4 * lattice->grid[axis] : 0);
    return 1.05 * sites * share_of(lattice) * reals * lt_bits(precision) / 8;
}

static double seconds_for(const lattask_lattice *lattice, double count, struct work each)
{
    const struct lt_machine *machine = &lattice->runtime->machine;
    const struct lt_rates *rates = machine->gpus > 0 ? &machine->gpu : &machine->cpu;
    const double sites = (double)lattask_lattice_volume(lattice) * share_of(lattice) /
                         fmin(machine->home_count, lattice->end_tile - lattice->first_tile);
    return count * (each.kernels * rates->latency +
                    lt_predict_seconds(rates, sites * each.flops, sites * each.bytes, (int)each.precision));
}

static bool check(const lattask_lattice *lattice, lattask_precision precision, double count,
                  lattask_cost *cost)
{
    return LT_REQUIRE(lattice != NULL && cost != NULL, "the lattice or the place for the cost is NULL") &&
           LT_REQUIRE(precision <= LATTASK_SINGLE, "a gauge field has double or single precision") &&
           lt_require_range("the count", count, 0, INFINITY);
}

static lattask_cost kept_fields(const lattask_lattice *lattice, double reals, double count, struct work each)
{
    const double bytes = field_bytes(lattice, each.precision, reals);
    return (lattask_cost){bytes, bytes, seconds_for(lattice, count, each)};
}

lattask_status lattask_gauge_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  double measurements, lattask_cost *cost)
{
    if (check(lattice, precision, measurements, cost))
        *cost = kept_fields(lattice, GAUGE, measurements, (struct work){6, 17e3, 0, precision});
    return lt_finish();
}

static int loop_reals(int dims)
{
    return dims * (dims - 1) / 2 * LT_LOOPS_PER_PLANE * LT_GENERATOR_REALS;
}

lattask_status lattask_smear_cost(const lattask_lattice *lattice, lattask_precision precision,
                                  const lattask_smear_options *options, double steps, lattask_cost *cost)
{
    lattask_smear_options chosen = LATTASK_SMEAR_OPTIONS(LATTASK_STOUT);
    double growth = 0;
    if (!check(lattice, precision, steps, cost) || !lt_try(lattask_smear_growth(options, &growth)) ||
        !lt_take_options(&chosen, options))
        return lt_finish();
    const int dims = chosen.dims;
    const struct {
        int reals;
        double kernels, flops;
    } methods[] =
        {
            [LATTASK_STOUT] = {0, 1, stout_flops},
            [LATTASK_OVERIMPROVED] = {loop_reals(dims), 2, improved_flops},
            [LATTASK_APE] = {0, 1, 15e3},
            [LATTASK_HYP] = {(dims - 2) * dims * (dims - 1) * LT_TWO_ROW_REALS, 3, 82e3},
        },
      method = methods[chosen.method];
    *cost = kept_fields(lattice, GAUGE + method.reals, steps,
                        (struct work){method.kernels, method.flops / (5 - dims), 0, precision});
    return LATTASK_OK;
}

lattask_status lattask_flow_cost(const lattask_lattice *lattice, lattask_precision precision,
                                 lattask_flow_action action, bool adaptive, double steps, lattask_cost *cost)
{
    const bool improved = action == LATTASK_SYMANZIK_FLOW;
    if (check(lattice, precision, steps, cost) &&
        LT_REQUIRE(action <= LATTASK_SYMANZIK_FLOW, "unknown flow action %u", action))
        *cost =
            kept_fields(lattice, (1 + adaptive) * (GAUGE + GENERATORS) + improved * loop_reals(LT_DIRECTIONS),
                        (3 + adaptive) * steps,
                        (struct work){1 + improved, improved ? improved_flops : stout_flops, 0, precision});
    return lt_finish();
}

static int link_reals(const lattask_staggered_options *options)
{
    const int usual = options->action == LATTASK_HISQ ? LT_U3_REALS : LT_FULL_REALS;
    return LT_SITE_LINKS * ((options->link_reals != 0 ? options->link_reals : usual) +
                            (options->action == LATTASK_NAIVE ? 0 : LT_FULL_REALS));
}

lattask_status lattask_staggered_cost(const lattask_lattice *lattice,
                                      const lattask_staggered_options *options, lattask_cost *cost)
{
    lattask_staggered_options chosen = LATTASK_STAGGERED_OPTIONS;
    if (!check(lattice, LATTASK_DOUBLE, 0, cost) || !lt_take_options(&chosen, options))
        return lt_finish();
    const int levels = (chosen.action != LATTASK_NAIVE) + (chosen.action == LATTASK_HISQ);
    *cost =
        kept_fields(lattice, link_reals(&chosen), 0.1 + levels, (struct work){20, 110e3, 0, LATTASK_DOUBLE});
    if (levels > 0)
        cost->bytes += field_bytes(lattice, LATTASK_DOUBLE, 6 * LT_MATRIX_REALS + (levels - 1) * GAUGE);
    return LATTASK_OK;
}

/* Of CG, on a field of a usual coupling. The lowest eigenvalue falls with the lattice's size. */
static double iterations_for(const lattask_lattice *lattice, double mass, const lattask_solve_options *solver)
{
    const double gap = 50 / (double)lattask_lattice_volume(lattice);
    return fmin(solver->max_iterations,
                -0.43 * log(solver->tolerance) * sqrt(1 + 6 / (mass * mass + gap * gap)));
}

/* Of links in the lower precisions, over those in double. Half precision may be raised to single. */
static const double narrow_copies[] = {[LATTASK_SINGLE] = 0.5, [LATTASK_HALF] = 0.77};

struct batches {
    double members, count;
};

static struct batches batches_of(const lattask_pion_options *sources, double point_members)
{
    const double each = sources->source == LATTASK_POINT ? point_members : 1,
                 all = each * sources->time_count * sources->hits;
    const double members = fmax(each, fmin(all, each * floor(sources->batch / each)));
    return (struct batches){members, ceil(all / members)};
}

lattask_status lattask_staggered_pion_cost(const lattask_lattice *lattice,
                                           const lattask_staggered_options *quarks, int count,
                                           const double *masses, const lattask_pion_options *options,
                                           const lattask_solve_options *solver, lattask_cost *cost)
{
    lattask_staggered_options links = LATTASK_STAGGERED_OPTIONS;
    lattask_pion_options sources = LATTASK_PION_OPTIONS;
    lattask_solve_options solve = LATTASK_SOLVE_OPTIONS;
    if (!check(lattice, LATTASK_DOUBLE, 0, cost) || !lt_take_options(&links, quarks) ||
        !lt_take_options(&sources, options) || !lt_take_options(&solve, solver) ||
        !lt_check_masses(count, masses) || !lt_check_solve_options(&solve))
        return lt_finish();
    const struct batches batches = batches_of(&sources, LT_COLOURS);
    const double members = batches.members;

    /* A member has its source, solutions, residual and CG's vectors. */
    const double member_reals = LT_VECTOR_REALS * fmax(5.25 + count, 3.25 + 2 * count);
    cost->kept_bytes =
        field_bytes(lattice, LATTASK_DOUBLE, narrow_copies[solve.precision] * link_reals(&links));
    cost->bytes = cost->kept_bytes + field_bytes(lattice, LATTASK_DOUBLE, members * member_reals);

    double longest = 0, total = 0;
    for (int i = 0; i < count; i++) {
        longest = fmax(longest, iterations_for(lattice, masses[i], &solve));
        total += iterations_for(lattice, masses[i], &solve);
    }
    const double bytes = (link_reals(&links) + 55 * members) * lt_bits(solve.precision) / 8;
    cost->seconds = seconds_for(lattice, (longest + total) / 2 * batches.count,
                                (struct work){8, 1200 * members, bytes, solve.precision});
    return LATTASK_OK;
}

/* In reals of double precision for each site: x, b and r, the even system, and the solver's own or else CG's,
 * which may take over. */
static double wilson_member_reals(const lattask_solve_options *solver)
{
    const double even = LT_SPINOR_REALS / 2.0, narrow = solver->precision == LATTASK_DOUBLE ? 1 : 0.5;
    const double own = solver->solver == LATTASK_GCR ? 19 * narrow : 0,
                 cg = solver->precision == LATTASK_DOUBLE ? 5 : 6;
    return even * (8 + fmax(own, cg));
}

static double wilson_reals(const lattask_wilson_options *options)
{
    return LT_WILSON_LINKS * options->link_reals + (options->csw != 0 ? 2 * LT_CLOVER_REALS : 0);
}

lattask_status lattask_wilson_cost(const lattask_lattice *lattice, const lattask_wilson_options *options,
                                   lattask_precision precision, lattask_cost *cost)
{
    lattask_wilson_options wilson = LATTASK_WILSON_OPTIONS;
    if (check(lattice, LATTASK_DOUBLE, 0, cost) && lt_take_wilson_options(&wilson, options) &&
        LT_REQUIRE(precision <= LATTASK_HALF, "unknown precision %u", precision))
        *cost = kept_fields(lattice, (1 + narrow_copies[precision]) * wilson_reals(&wilson), 1,
                            (struct work){2, wilson.csw != 0 ? 17e3 : 1e3, 0, LATTASK_DOUBLE});
    return lt_finish();
}

lattask_status lattask_wilson_pion_cost(const lattask_lattice *lattice, const lattask_wilson_options *quarks,
                                        const lattask_pion_options *options,
                                        const lattask_solve_options *solver, lattask_cost *cost)
{
    lattask_wilson_options wilson = LATTASK_WILSON_OPTIONS;
    lattask_pion_options sources = LATTASK_PION_OPTIONS;
    lattask_solve_options solve = LATTASK_SOLVE_OPTIONS;
    if (!check(lattice, LATTASK_DOUBLE, 0, cost) || !lt_take_wilson_options(&wilson, quarks) ||
        !lt_take_options(&sources, options) || !lt_take_options(&solve, solver) ||
        !lt_check_solve_options(&solve))
        return lt_finish();
    const struct batches batches = batches_of(&sources, LT_SPINS * LT_COLOURS);
    const double reals = wilson_reals(&wilson);

    /* The critical kappa is not known here. It is near 0.157 for Wilson's action, and lower with a clover
     * term. */
    const double mass = fmax(0.02, 0.5 / wilson.kappa - 0.5 / (0.157 - 0.012 * fmin(fabs(wilson.csw), 2)));
    const double iterations = fmin(solve.max_iterations, -log(solve.tolerance) * (0.3 + 0.4 / mass));
    const double bytes = (reals + 300 * batches.members) * lt_bits(solve.precision) / 8;
    *cost = (lattask_cost){field_bytes(lattice, LATTASK_DOUBLE,
                                       (1 + narrow_copies[solve.precision]) * reals +
                                           batches.members * wilson_member_reals(&solve)),
                           0,
                           seconds_for(lattice, iterations * batches.count,
                                       (struct work){15, 4000 * batches.members, bytes, solve.precision})};
    return LATTASK_OK;
}
