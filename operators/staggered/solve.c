/* Solves M x = b, with M = 2m + D, by even-odd CG.
 *
 * Each round takes the true residual r = b - M x, in double precision, and adds to x the solution of M d = r:
 *
 *     (4m^2 - D^2) d_e = 2m r_e - D r_o,    d_o = (r_o - D d_e) / 2m.
 *
 * One round is usual. A member whose round does not halve its residual goes on in the next higher precision.
 *
 * A heavy quark's far sites lie below the rounding error of the near ones, which the norm of r cannot see.
 * CG's recursion stays accurate site by site, though, long after that norm has stopped falling. So the
 * relative tolerance is met by rounds in double precision that iterate ever further past it. */
#include "codelets/vector/relative_residual.h"
#include "operators/algebra.h"
#include "operators/solvers/cg.h"
#include "operators/staggered/links.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>

/* Factors by which a round reduces the residual: the most that shows in its norm, and the most whose square
 * stays clear of underflow. */
static const double visible_reduction = 1e-15, deepest_reduction = 1e-121;

struct member {
    double source2; /* |b|^2 */
    double scale;   /* from CG's residual to the relative one, during a round */
    double depth;   /* the reduction for its next round, once only the relative tolerance is unmet */
    bool stalled;   /* in the current precision */
};

struct solve {
    lattask_links *links;
    double mass;
    const lattask_solve_options *options;
    int batch;
    lattask_field *x, *b, *r;
    lattask_field *odd[LT_PRECISIONS]; /* scratch, during a round */
    struct lt_scalars *norms, *ratios, *factors, *running;
    struct member members[LATTASK_MAX_BATCH];
    lattask_solve_report *reports;
};

static void apply_even_operator(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot)
{
    const struct solve *solve = context;
    lattask_field *odd = solve->odd[in->shape.precision];
    lt_hop(solve->links, (struct lt_hopping){.out = odd, .scale = 1, .in = in});
    lt_hop(solve->links,
           (struct lt_hopping){
               .out = out, .scale = -1, .in = odd, .a = 4 * solve->mass * solve->mass, .x = in, .dot = dot});
}

static void report_progress(void *context, const struct lt_cg_member *states)
{
    const struct solve *solve = context;
    double iterations = 0, residual = 0;
    for (int k = 0; k < solve->batch; k++) {
        iterations = fmax(iterations, states[k].iterations);
        residual = fmax(residual, sqrt(states[k].rr) * solve->members[k].scale);
    }
    if (solve->options->progress != NULL)
        solve->options->progress(solve->options->progress_context, (int)iterations, residual);
}

static const double *norms_of(const struct solve *solve, double factor, lattask_field *field)
{
    lt_combine((struct lt_pass){.terms = {lt_times(factor, field)}, .sums = solve->norms});
    return lt_scalars_wait(solve->norms);
}

static bool meets_norm(const struct solve *solve, int k)
{
    return solve->reports[k].true_residual <= solve->options->tolerance;
}

static void find_residual(struct solve *solve, bool x_is_zero)
{
    lattask_field *r = solve->r, *x = solve->x;
    if (!x_is_zero)
        lt_hop(solve->links,
               (struct lt_hopping){.out = r, .scale = 1, .in = x, .a = 2 * solve->mass, .x = x});
    lt_combine((struct lt_pass){
        r, {lt_times(1, solve->b), lt_times(-1, x_is_zero ? NULL : r)}, .sums = solve->norms});
    lt_submit((struct lt_call){&lt_relative_residual_codelet, .parts = solve->batch, .sums = solve->ratios},
              &(struct lt_relative_residual){lt_read(r), lt_read(x)});

    const double *norms = lt_scalars_wait(solve->norms), *ratios = lt_scalars_wait(solve->ratios);
    const double volume = (double)lattask_lattice_volume(x->lattice),
                 relative = solve->options->relative_tolerance;
    for (int k = 0; k < solve->batch && norms != NULL && ratios != NULL; k++) {
        struct member *member = &solve->members[k];
        lattask_solve_report *report = &solve->reports[k];
        const double residual = member->source2 > 0 ? sqrt(norms[k] / member->source2) : 0;
        member->stalled = member->stalled || !(residual < report->true_residual / 2);
        report->true_residual = residual;
        report->relative_residual = member->source2 > 0 ? sqrt(ratios[k] / volume) : 0;
        report->converged = meets_norm(solve, k) && (relative == 0 || report->relative_residual <= relative);
    }
}

/* The factor by which the member's next round is to reduce its residual; 1 where it takes no part. The aim is
 * a little below the tolerance, so that rounding seldom forces another round. */
static double next_reduction(const struct solve *solve, int k, lattask_precision precision)
{
    const struct member *member = &solve->members[k];
    const lattask_solve_report *report = &solve->reports[k];
    if (report->converged || report->iterations >= solve->options->max_iterations ||
        !isfinite(report->true_residual))
        return 1;
    if (meets_norm(solve, k))
        return precision == LATTASK_DOUBLE && member->depth > deepest_reduction ? member->depth : 1;
    return member->stalled ? 1 : fmin(0.25, 0.9 * solve->options->tolerance / report->true_residual);
}

static bool any_needs_round(const struct solve *solve, lattask_precision precision)
{
    for (int k = 0; k < solve->batch; k++)
        if (next_reduction(solve, k, precision) < 1)
            return lt_ok();
    return false;
}

/* What CG is to do for a member whose source on the even sites has this length, once that is scaled to 1. */
static struct lt_cg_member plan(struct solve *solve, int k, lattask_precision precision, double length)
{
    struct member *member = &solve->members[k];
    const lattask_solve_report *report = &solve->reports[k];
    double reduction = next_reduction(solve, k, precision);
    const bool running = reduction < 1 && length > 0 && isfinite(length);
    member->scale = running ? length / (2 * solve->mass * sqrt(member->source2)) : 0;
    if (reduction < 1 && meets_norm(solve, k))
        member->depth *= member->depth;
    else if (running)
        reduction = fmin(0.25, fmax(reduction * report->true_residual / member->scale, visible_reduction));
    return (struct lt_cg_member){
        .rr = 1,
        .target = reduction * reduction,
        .iterations = report->iterations,
        .max_iterations = solve->options->max_iterations,
        .running = running,
    };
}

/* CG gets sources of unit length, which keeps the lower precisions clear of underflow. */
static void solve_even_sites(struct solve *solve, lattask_field *even, lattask_field *source,
                             lattask_precision precision)
{
    struct lt_cg_member states[LATTASK_MAX_BATCH];
    double lengths[LATTASK_MAX_BATCH], inverse_lengths[LATTASK_MAX_BATCH];
    const double *norms = norms_of(solve, 1, source);
    if (norms == NULL)
        return;
    for (int k = 0; k < solve->batch; k++) {
        states[k] = plan(solve, k, precision, sqrt(norms[k]));
        lengths[k] = states[k].running != 0 ? sqrt(norms[k]) : 0;
        inverse_lengths[k] = states[k].running != 0 ? 1 / lengths[k] : 0;
    }
    lt_links_in(solve->links, precision);
    lt_scalars_set(solve->factors, inverse_lengths);
    lt_combine((struct lt_pass){source, .terms = {lt_times_each(1, solve->factors, source)}});
    lt_cg(&(struct lt_operator){apply_even_operator, report_progress, solve}, even, source, precision,
          states);
    lt_scalars_set(solve->factors, lengths);
    lt_combine((struct lt_pass){even, .terms = {lt_times_each(1, solve->factors, even)}});
    for (int k = 0; k < solve->batch; k++)
        solve->reports[k].iterations = (int)states[k].iterations;
}

static void run_round(struct solve *solve, lattask_precision precision)
{
    const double m2 = 2 * solve->mass;
    lattask_field *x = solve->x, *r = solve->r;
    lattask_field *even = lt_vector_new(x->lattice, LATTASK_DOUBLE, LATTASK_EVEN, solve->batch);
    lattask_field *source = lt_field_like(even);
    lattask_field *odd = lt_vector_new(x->lattice, LATTASK_DOUBLE, LATTASK_ODD, solve->batch);
    lattask_field *narrow_odd = precision != LATTASK_DOUBLE ? lt_field_in(odd, precision) : NULL;
    solve->odd[precision] = narrow_odd;
    solve->odd[LATTASK_DOUBLE] = odd;
    double running[LATTASK_MAX_BATCH];
    for (int k = 0; k < solve->batch; k++)
        running[k] = next_reduction(solve, k, precision) < 1;
    lt_scalars_set(solve->running, running);

    lt_hop(solve->links, (struct lt_hopping){.out = source, .scale = -1, .in = r, .a = m2, .x = r});
    solve_even_sites(solve, even, source, precision);
    lt_hop(solve->links, (struct lt_hopping){.out = odd, .scale = -1 / m2, .in = even, .a = 1 / m2, .x = r});
    lt_combine((struct lt_pass){x, {lt_times(1, x), lt_times(1, even)}, .running = solve->running});
    lt_combine((struct lt_pass){x, {lt_times(1, x), lt_times(1, odd)}, .running = solve->running});

    lattask_field_free(even);
    lattask_field_free(source);
    lattask_field_free(odd);
    lattask_field_free(narrow_odd);
}

/* A source so small that its residual's square would underflow cannot be told from zero by its norm, so it
 * is measured magnified too. */
static void measure_source(struct solve *solve)
{
    const double least_norm2 = 1e-240, magnification = 1e200;
    double nonzero[LATTASK_MAX_BATCH];
    const double *norms = norms_of(solve, 1, solve->b);
    bool any_small = false;
    for (int k = 0; k < solve->batch && norms != NULL; k++) {
        if (!isfinite(norms[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source is not finite", k);
        solve->members[k] = (struct member){.source2 = norms[k], .depth = visible_reduction};
        solve->reports[k] = (lattask_solve_report){.true_residual = INFINITY};
        nonzero[k] = norms[k] > 0;
        any_small = any_small || norms[k] < least_norm2;
    }
    norms = any_small ? norms_of(solve, magnification, solve->b) : NULL;
    for (int k = 0; k < solve->batch && norms != NULL; k++)
        if (solve->members[k].source2 < least_norm2 && norms[k] > 0)
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source has a norm below 1e-120: scale it up", k);

    if (solve->options->use_guess && lt_ok()) { /* a zero source has the solution zero, whatever the guess */
        lt_scalars_set(solve->factors, nonzero);
        lt_combine((struct lt_pass){solve->x, .terms = {lt_times_each(1, solve->factors, solve->x)}});
    } else {
        lt_zero(solve->x);
    }
}

static void run_rounds(struct solve *solve)
{
    measure_source(solve);
    find_residual(solve, !solve->options->use_guess);
    for (int precision = (int)solve->options->precision; precision >= LATTASK_DOUBLE; precision--) {
        for (int k = 0; k < solve->batch; k++)
            solve->members[k].stalled = false;
        while (any_needs_round(solve, (lattask_precision)precision)) {
            run_round(solve, (lattask_precision)precision);
            find_residual(solve, false);
        }
    }
}

static bool check_fields(const lattask_links *links, const lattask_field *x, const lattask_field *b)
{
    return lt_require_vector(x, "x") && lt_require_vector(b, "b") && lt_require_alike(x, "x", b, "b") &&
           LT_REQUIRE(x != b, "x and b are the same field") &&
           LT_REQUIRE(x->lattice == links->lattice, "x and the links are on different lattices") &&
           LT_REQUIRE(x->shape.parity == LATTASK_BOTH && b->shape.parity == LATTASK_BOTH,
                      "x or b lacks a parity; a solve needs both") &&
           LT_REQUIRE(x->shape.precision == LATTASK_DOUBLE && links->precision == LATTASK_DOUBLE,
                      "a solve needs its links and vectors in double precision");
}

static bool check_parameters(double mass, const lattask_solve_options *options)
{
    const double least_mass = 1e-12, largest_mass = 1e6;
    return LT_REQUIRE(mass >= least_mass && mass <= largest_mass, "the mass is %g, but must be from %g to %g",
                      mass, least_mass, largest_mass) &&
           LT_REQUIRE(options->tolerance > 0 && options->tolerance < 1,
                      "the tolerance is %g, but must lie between 0 and 1", options->tolerance) &&
           LT_REQUIRE(options->relative_tolerance >= 0 && options->relative_tolerance < 1,
                      "the relative tolerance is %g, but must be from 0 to below 1",
                      options->relative_tolerance) &&
           LT_REQUIRE(options->max_iterations > 0, "max_iterations is %d, but must be positive",
                      options->max_iterations) &&
           LT_REQUIRE(options->precision <= LATTASK_HALF, "unknown precision %u", options->precision);
}

lattask_status lattask_staggered_solve(lattask_links *links, double mass, lattask_field *x, lattask_field *b,
                                       const lattask_solve_options *options, lattask_solve_report *reports)
{
    lattask_solve_options chosen = LATTASK_SOLVE_OPTIONS;
    if (!LT_GIVEN(links) || !LT_GIVEN(reports) || !check_fields(links, x, b) ||
        !lt_take_options(&chosen, options) || !check_parameters(mass, &chosen))
        return lt_finish();
    const int batch = x->shape.batch;
    struct solve solve = {
        .links = links,
        .mass = mass,
        .options = &chosen,
        .batch = batch,
        .x = x,
        .b = b,
        .r = lt_field_like(b),
        .norms = lt_scalars_new(x->lattice, batch),
        .ratios = lt_scalars_new(x->lattice, batch),
        .running = lt_scalars_new(x->lattice, batch),
        .factors = lt_scalars_new(x->lattice, batch),
        .reports = reports,
    };
    if (lt_ok())
        run_rounds(&solve);
    lattask_field_free(solve.r);
    lt_scalars_free(solve.norms);
    lt_scalars_free(solve.ratios);
    lt_scalars_free(solve.running);
    lt_scalars_free(solve.factors);
    return lt_finish();
}
