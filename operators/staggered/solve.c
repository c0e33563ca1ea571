/* Solves M x = b, with M = 2m + D, by even-odd CG.
 *
 * x on the odd sites follows from the even ones: x_o = (b_o - D x_e) / 2m. What then remains of the true
 * residual r = b - M x is on the even sites, and x_e needs the correction (4m^2 - D^2)^-1 2m r_e. Each round
 * computes r in double precision and lets CG find that correction, until r is small or stops shrinking. One
 * round is usual in double precision; single precision takes a few. */
#include "operators/solvers/cg.h"
#include "operators/staggered/links.h"
#include "operators/vector.h"
#include "runtime/error.h"

#include <math.h>

/* The most that one round asks of CG: beyond it, the iterated residual parts from the true one. */
static const double reachable_reduction[LT_PRECISIONS] = {[LATTASK_DOUBLE] = 1e-15, [LATTASK_SINGLE] = 1e-5};

struct member {
    double source2; /* |b|^2 */
    double even2;   /* |r_e|^2 */
    double best;    /* the relative residual before its latest round */
    bool stalled;   /* in the current precision */
};

struct solve {
    lattask_links *links;
    double mass;
    const lattask_solve_options *options;
    int batch;
    lattask_field *x, *b, *x_even, *r;
    lattask_field *odd_scratch; /* during a round */
    struct lt_scalars *norms, *even_norms, *factors;
    struct member members[LATTASK_MAX_BATCH];
    lattask_solve_report *reports;
};

static void apply_even_operator(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot)
{
    const struct solve *solve = context;
    lt_hop(solve->links, (struct lt_hopping){.out = solve->odd_scratch, .scale = 1, .in = in});
    lt_hop(solve->links, (struct lt_hopping){.out = out,
                                             .scale = -1,
                                             .in = solve->odd_scratch,
                                             .a = 4 * solve->mass * solve->mass,
                                             .x = in,
                                             .dot = dot});
}

static void report_progress(void *context, const struct lt_cg_member *states)
{
    const struct solve *solve = context;
    double iterations = 0, residual = 0;
    for (int k = 0; k < solve->batch; k++) {
        iterations = fmax(iterations, states[k].iterations);
        if (solve->members[k].source2 > 0)
            residual =
                fmax(residual, sqrt(states[k].rr * solve->members[k].even2 / solve->members[k].source2));
    }
    if (solve->options->progress != NULL)
        solve->options->progress(solve->options->progress_context, (int)iterations, residual);
}

/* Completes x from its even sites, and measures what is left of each member. */
static void find_residual(struct solve *solve)
{
    const double m2 = 2 * solve->mass;
    lt_copy(solve->x, solve->x_even);
    lt_hop(solve->links, (struct lt_hopping){.out = solve->x,
                                             .scale = -1 / m2,
                                             .in = solve->x_even,
                                             .a = 1 / m2,
                                             .x = solve->b,
                                             .parity = LATTASK_ODD});
    lt_hop(solve->links,
           (struct lt_hopping){.out = solve->r, .scale = 1, .in = solve->x, .a = m2, .x = solve->x});
    lt_axpy(solve->r, -1, NULL, solve->r, solve->b, solve->norms);
    lt_norm2(solve->r, LATTASK_EVEN, solve->even_norms);

    const double *norms = lt_scalars_wait(solve->norms), *even_norms = lt_scalars_wait(solve->even_norms);
    for (int k = 0; k < solve->batch && norms != NULL && even_norms != NULL; k++) {
        struct member *member = &solve->members[k];
        const double residual = member->source2 > 0 ? sqrt(norms[k] / member->source2) : 0;
        member->even2 = even_norms[k];
        member->stalled = member->stalled || !(residual < member->best / 2);
        member->best = residual;
        solve->reports[k].true_residual = residual;
        solve->reports[k].converged = residual <= solve->options->tolerance;
    }
}

static bool needs_round(const struct solve *solve, int k)
{
    const struct member *member = &solve->members[k];
    return !solve->reports[k].converged && !member->stalled && member->even2 > 0 && isfinite(member->even2) &&
           solve->reports[k].iterations < solve->options->max_iterations;
}

static bool any_needs_round(const struct solve *solve)
{
    for (int k = 0; k < solve->batch; k++)
        if (needs_round(solve, k))
            return lt_ok();
    return false;
}

/* CG gets sources of unit length, which keeps single precision clear of underflow. It aims a little below the
 * tolerance, so that rounding seldom forces another round. */
static struct lt_cg_member starting_state(const struct solve *solve, int k, lattask_precision precision)
{
    const struct member *member = &solve->members[k];
    const bool running = needs_round(solve, k);
    const double needed =
        running ? 0.9 * solve->options->tolerance * sqrt(member->source2 / member->even2) : 1;
    const double reduction = fmin(0.25, fmax(needed, reachable_reduction[precision]));
    return (struct lt_cg_member){
        .rr = 1,
        .target = reduction * reduction,
        .iterations = solve->reports[k].iterations,
        .max_iterations = solve->options->max_iterations,
        .running = running,
    };
}

static void correct_even_sites(struct solve *solve, lattask_precision precision)
{
    lattask_lattice *lattice = solve->links->lattice;
    struct lt_cg_member states[LATTASK_MAX_BATCH];
    double inverse_lengths[LATTASK_MAX_BATCH], lengths[LATTASK_MAX_BATCH];
    for (int k = 0; k < solve->batch; k++) {
        states[k] = starting_state(solve, k, precision);
        lengths[k] = needs_round(solve, k) ? sqrt(solve->members[k].even2) : 0;
        inverse_lengths[k] = needs_round(solve, k) ? 1 / lengths[k] : 0;
    }
    lattask_field *source = lt_vector_new(lattice, precision, LATTASK_EVEN, solve->batch);
    lattask_field *correction = lt_field_like(source);
    solve->odd_scratch = lt_vector_new(lattice, precision, LATTASK_ODD, solve->batch);
    lt_links_in(solve->links, precision);

    lt_scalars_set(solve->factors, inverse_lengths);
    lt_axpy(solve->r, 1, solve->factors, solve->r, NULL, NULL);
    lt_copy(source, solve->r);
    lt_cg(&(struct lt_operator){apply_even_operator, report_progress, solve}, correction, source, states);
    lt_scalars_set(solve->factors, lengths);
    lt_copy(solve->r, correction);
    lt_axpy(solve->x_even, 2 * solve->mass, solve->factors, solve->r, solve->x_even, NULL);

    for (int k = 0; k < solve->batch; k++)
        solve->reports[k].iterations = (int)states[k].iterations;
    lattask_field_free(source);
    lattask_field_free(correction);
    lattask_field_free(solve->odd_scratch);
}

static void measure_source(struct solve *solve)
{
    lt_norm2(solve->b, LATTASK_BOTH, solve->norms);
    const double *norms = lt_scalars_wait(solve->norms);
    for (int k = 0; k < solve->batch && norms != NULL; k++) {
        if (!isfinite(norms[k]))
            lt_fail(LATTASK_ERROR_NUMERIC, "member %d of the source is not finite", k);
        solve->members[k] = (struct member){.source2 = norms[k], .best = INFINITY};
        solve->reports[k] = (lattask_solve_report){0};
    }
}

static void run_rounds(struct solve *solve)
{
    measure_source(solve);
    lt_zero(solve->x); /* it is written a parity at a time, which would keep a failure in its past */
    lt_zero(solve->x_even);
    find_residual(solve);
    for (int precision = (int)solve->options->precision; precision >= LATTASK_DOUBLE; precision--) {
        while (any_needs_round(solve)) {
            correct_even_sites(solve, (lattask_precision)precision);
            find_residual(solve);
        }
        for (int k = 0; k < solve->batch; k++)
            solve->members[k].stalled = false;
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
           LT_REQUIRE(options->max_iterations > 0, "max_iterations is %d, but must be positive",
                      options->max_iterations) &&
           LT_REQUIRE(options->precision <= LATTASK_SINGLE, "unknown precision %u", options->precision);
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
        .x_even = lt_vector_new(x->lattice, LATTASK_DOUBLE, LATTASK_EVEN, batch),
        .r = lt_field_like(b),
        .norms = lt_scalars_new(x->lattice, batch),
        .even_norms = lt_scalars_new(x->lattice, batch),
        .factors = lt_scalars_new(x->lattice, batch),
        .reports = reports,
    };
    if (lt_ok())
        run_rounds(&solve);
    lattask_field_free(solve.x_even);
    lattask_field_free(solve.r);
    lt_scalars_free(solve.norms);
    lt_scalars_free(solve.even_norms);
    lt_scalars_free(solve.factors);
    return lt_finish();
}
