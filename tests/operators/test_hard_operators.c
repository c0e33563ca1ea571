/* Operators that ask much of a solver: those that wait or set things up within their product, and those
 * that have no inverse, or none in single precision. */
#include "tests/operators/problem.h"

#include <math.h>

static const int DIMS[4] = {4, 4, 4, 4};

/* What the products below work with. */
struct context {
    problem p;
    lattask_field *kept;
    lattask_operator *inner;
    int calls;
};

static lattask_operator *define(struct context *context, unsigned flags,
                                lattask_status (*apply)(void *, const lattask_product *))
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space.lattice = context->p.on.lattice;
    definition.flags = flags;
    definition.apply = apply;
    definition.context = context;
    lattask_operator *a = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &a));
    return keep_operator(a);
}

static struct context *make_context(void)
{
    struct context *context = test_alloc(1, sizeof *context);
    context->p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    return context;
}

static lattask_status multiply(lattask_staggered *links, const lattask_product *product)
{
    return lattask_staggered_apply(links, product->out, product->dagger ? -1 : 1, product->in, 2 * MASS,
                                   product->in);
}

static lattask_status apply_plainly(void *context, const lattask_product *product)
{
    return multiply(((struct context *)context)->p.links, product);
}

/* Alone and as its own preconditioner, it must give the bits of the plain product. */
static void check_like_plain(struct context *context,
                             lattask_status (*apply)(void *, const lattask_product *))
{
    const ref_field b = ref_noise(DIMS, 1, 4);
    lattask_operator *both[] = {define(context, LATTASK_HAS_DAGGER, apply),
                                define(context, LATTASK_HAS_DAGGER, apply_plainly)};
    for (int k = 0; k < 3; k++) {
        lattask_solve_options options = method_options(k == 0 ? LATTASK_CG : LATTASK_GCR, LATTASK_DOUBLE, 0),
                              few = method_options(LATTASK_CG, LATTASK_DOUBLE, 3);
        options.tolerance = few.tolerance = 0.5;
        ref_field x[2];
        for (int i = 0; i < 2; i++) {
            lattask_operator *inner = k == 2 ? make_solver(both[i], NULL, few) : NULL;
            x[i] = solve_by(context->p, make_solver(both[i], inner, options), b).x;
        }
        CHECK_FIELDS_SAME(x[0], x[1]);
    }
}

static lattask_status apply_waiting(void *context, const lattask_product *product)
{
    const problem p = ((struct context *)context)->p;
    const double norm2 = *measure(p.on, lattask_norm2, product->in, 1);
    CHECK_CLOSE(norm2, ref_norm2(download(product->in, 1)), 1e-12 * norm2);
    return multiply(p.links, product);
}

static void a_product_may_wait(void)
{
    check_like_plain(make_context(), apply_waiting);
}

static lattask_status apply_lazily(void *context, const lattask_product *product)
{
    struct context *own = context;
    if (own->calls++ == 0)
        REQUIRE_OK(lattask_noise(own->kept, LATTASK_Z2, 1, 0));
    return multiply(own->p.links, product);
}

/* A source of zero leaves a preconditioner no iteration to make. */
static void the_first_product_is_never_skipped(void)
{
    struct context *context = make_context();
    const setting on = context->p.on;
    context->kept = make_vector(on, LATTASK_BOTH, 1);
    lattask_operator *a = define(context, 0, apply_lazily),
                     *steps = make_solver(a, NULL, method_options(LATTASK_GCR, LATTASK_DOUBLE, 2));
    lattask_field *out = make_vector(on, LATTASK_BOTH, 1), *zero = make_vector(on, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_operator_apply(steps, out, zero, false));
    REQUIRE_OK(lattask_operator_apply(a, out, zero, false));
    CHECK(ref_norm2(download(context->kept, 1)) > 0);
}

static lattask_operator *scaled(lattask_operator *a, double scale, double shift)
{
    lattask_operator *made = NULL;
    REQUIRE_OK(lattask_shifted_operator(a, scale, shift, &made));
    return keep_operator(made);
}

static void what_single_precision_cannot_hold_is_solved_in_double(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    const double scales[] = {1e-60, 1e-40, 1e-25, 1e25, 1e40};
    for (size_t k = 0; k < 3 * COUNT_OF(scales); k++) {
        lattask_operator *a = scaled(staggered_operator(p.links, 1, LATTASK_EVEN), scales[k / 3], 0);
        const lattask_solve_report report =
            *solve_by(p, make_solver(a, NULL, method_options((lattask_solver)(k % 3), LATTASK_HALF, 0)),
                      ref_noise(DIMS, 1, 2))
                 .reports;
        CHECK_THAT(report.converged, "scale %g, solver %zu: residual %g", scales[k / 3], k % 3,
                   report.true_residual);
    }
}

static lattask_status apply_inner(void *context, const lattask_product *product)
{
    return lattask_operator_apply(((struct context *)context)->inner, product->out, product->in, false);
}

/* Free quarks have zero modes where time is periodic. The second operator is indefinite, despite its flag. */
static void cg_without_a_solution_ends_no_worse_than_it_began(void)
{
    struct context *context = make_context();
    const problem p = context->p;
    lattask_staggered_options periodic = action_options(LATTASK_NAIVE);
    periodic.time_boundary = LATTASK_PERIODIC;
    lattask_operator *normal = NULL;
    REQUIRE_OK(lattask_normal_operator(staggered_operator(p.links, MASS, LATTASK_BOTH), &normal));
    context->inner = scaled(keep_operator(normal), 1, -3);
    lattask_operator *operators[] = {
        staggered_operator(make_links(make_gauge(p.on), periodic), 0, LATTASK_EVEN),
        define(context, LATTASK_POSITIVE, apply_inner)};
    for (int k = 0; k < 6; k++) {
        lattask_operator *a = operators[k / 3],
                         *solver =
                             make_solver(a, NULL, method_options(LATTASK_CG, (lattask_precision)(k % 3), 0));
        const lattask_parity parity = lattask_operator_space(a).parity;
        lattask_field *x[] = {make_vector(p.on, parity, 1), make_vector(p.on, parity, 1)},
                      *b = upload_parity(p.on, ref_noise(DIMS, 1, 2), parity);
        lattask_solve_report reports[3];
        REQUIRE_OK(lattask_solve(solver, x[0], b, &reports[2]));
        REQUIRE_OK(lattask_solve_shifts(solver, 2, (double[]){0, 4}, x, b, reports));
        test_context("operator %d, precision %d", k / 3, k % 3);
        for (int i = 0; i < 3; i += 2)
            CHECK_THAT(!reports[i].converged && reports[i].true_residual <= 1, "%d: residual %g after %d", i,
                       reports[i].true_residual, reports[i].iterations);
        CHECK_THAT(reports[1].converged, "residual %g", reports[1].true_residual);
    }
}

static void the_inverse_of_a_nan_is_no_number(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_solve_options options = method_options(LATTASK_CG, LATTASK_SINGLE, 0);
    options.tolerance = 1e-3;
    lattask_operator *inverse = make_solver(staggered_operator(p.links, 1, LATTASK_BOTH), NULL, options);
    const ref_field b = ref_noise(DIMS, 2, 3);
    ref_colours(b, 5, 0)[1] = NAN;
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = in_precision(p.on, precision);
        lattask_field *x = make_vector(on, LATTASK_BOTH, 2), *alone = make_vector(on, LATTASK_BOTH, 1);
        REQUIRE_OK(lattask_operator_apply(inverse, x, upload(on, b), false));
        REQUIRE_OK(lattask_operator_apply(inverse, alone, upload(on, ref_member(b, 1)), false));
        CHECK(isnan(ref_norm2(ref_member(download(x, 2), 0))));
        CHECK_FIELDS_SAME(ref_member(download(x, 2), 1), download(alone, 1));
    }
}

static void a_refused_shift_leaves_the_solutions_alone(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *a = staggered_operator(p.links, MASS, LATTASK_EVEN),
                     *solver = make_solver(a, a, method_options(LATTASK_CG, LATTASK_SINGLE, 0));
    const ref_field before = restricted(ref_noise(DIMS, 1, 1), LATTASK_EVEN);
    lattask_field *x = upload_parity(p.on, before, LATTASK_EVEN),
                  *b = upload_parity(p.on, before, LATTASK_EVEN);
    CHECK_FAILS(lattask_solve_shifts(solver, 1, (double[]){-0.01}, &x, b, &(lattask_solve_report){0}),
                LATTASK_ERROR_ARGUMENT, "none is negative");
    CHECK_FIELDS_SAME(restricted(download(x, 1), LATTASK_EVEN), before);
}

static void the_most_shifts_and_directions_fit(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_solve_options options = method_options(LATTASK_GCR, LATTASK_SINGLE, 0);
    options.directions = 64;
    options.tolerance = 1e-8;
    lattask_field *x[LATTASK_MAX_SHIFTS];
    double shifts[LATTASK_MAX_SHIFTS];
    lattask_solve_report reports[LATTASK_MAX_SHIFTS];
    for (int i = 0; i < LATTASK_MAX_SHIFTS; i++) {
        x[i] = make_vector(p.on, LATTASK_ODD, 1);
        shifts[i] = 10 * i;
    }
    REQUIRE_OK(lattask_solve_shifts(make_solver(staggered_operator(p.links, 1, LATTASK_ODD), NULL, options),
                                    LATTASK_MAX_SHIFTS, shifts, x,
                                    upload_parity(p.on, ref_noise(DIMS, 1, 1), LATTASK_ODD), reports));
    for (int i = 0; i < LATTASK_MAX_SHIFTS; i++)
        CHECK(reports[i].converged);
}

TEST_SUITE(TEST(a_refused_shift_leaves_the_solutions_alone), TEST(the_most_shifts_and_directions_fit),
           TEST(a_product_may_wait), TEST(the_first_product_is_never_skipped),
           TEST(what_single_precision_cannot_hold_is_solved_in_double),
           TEST(cg_without_a_solution_ends_no_worse_than_it_began), TEST(the_inverse_of_a_nan_is_no_number))
