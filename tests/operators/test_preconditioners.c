/* Solvers within solvers. */
#include "tests/operators/problem.h"

static const int DIMS[4] = {4, 4, 4, 4};

static lattask_operator *few_steps(lattask_operator *a, lattask_solver solver, int steps)
{
    return make_solver(a, NULL, method_options(solver, LATTASK_SINGLE, steps));
}

static ref_field applied(setting on, lattask_operator *a, ref_field in)
{
    const lattask_parity parity = lattask_operator_space(a).parity;
    lattask_field *out = upload_parity(on, ref_noise(DIMS, in.batch, 7), parity);
    REQUIRE_OK(lattask_operator_apply(a, out, upload_parity(on, in, parity), false));
    return restricted(download(out, in.batch), parity);
}

/* CG's step is (b, b) / (b, A b) times b, and that of the minimal residual method (A b, b) / (A b, A b). */
static void one_step_follows_its_formula(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    lattask_operator *a = staggered_operator(p.links, MASS, LATTASK_EVEN);
    const ref_field b = ref_by_parity(ref_noise(DIMS, 1, 3), 1e12, 0), ab = ref_normal(p, MASS, b);
    const double energy = creal(ref_dot(b, ab));
    const double tolerances[] = {[LATTASK_DOUBLE] = 1e-2, [LATTASK_SINGLE] = 1e6, [LATTASK_HALF] = 1e9};
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const setting on = in_precision(p.on, precision);
        CHECK_FIELDS_CLOSE(applied(on, few_steps(a, LATTASK_CG, 1), b),
                           ref_combine(ref_norm2(b) / energy, b, 0, b), tolerances[precision]);
        CHECK_FIELDS_CLOSE(applied(on, few_steps(a, LATTASK_GCR, 1), b),
                           ref_combine(energy / ref_norm2(ab), b, 0, b), tolerances[precision]);
    }
}

static void steps_stop_at_the_tolerance(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    const ref_field b = ref_noise(DIMS, 1, 3);
    for (lattask_solver solver = LATTASK_BICGSTAB; solver <= LATTASK_CG; solver++) {
        lattask_solve_options options = method_options(solver, LATTASK_DOUBLE, 150);
        options.tolerance = 1e-3;
        const ref_field x =
            applied(p.on, make_solver(staggered_operator(p.links, 1, LATTASK_BOTH), NULL, options), b);
        const double residual = ref_residual(p.host_links, 1, x, b);
        CHECK_THAT(residual <= 1e-3 && residual > 1e-5, "solver %d: residual %g", solver, residual);
    }
}

/* The members stop at different iterations, and one is zero from the start. */
static void check_preconditioned(problem p, lattask_operator *preconditioner, lattask_solve_options options,
                                 int most_iterations)
{
    const ref_field b = unlike_sources(p);
    lattask_operator *solver =
        make_solver(staggered_operator(p.links, MASS, LATTASK_BOTH), preconditioner, options);
    const solution found = solve_by(p, solver, b);
    check_zero_member(found, 1);
    for (int k = 0; k < b.batch; k += k == 0 ? 2 : 1) {
        check_reports(p, MASS, ref_member(b, k), options,
                      (solution){ref_member(found.x, k), &found.reports[k]}, true);
        CHECK_THAT(found.reports[k].iterations <= most_iterations && !found.reports[k].fell_back,
                   "%d iterations", found.reports[k].iterations);
    }
    CHECK_FIELDS_SAME(solve_by(p, solver, ref_member(b, 4)).x, ref_member(found.x, 4));
}

static int plain_iterations(problem p)
{
    return solve(p.on, p.links, MASS, ref_noise(DIMS, 1, 9), NULL).reports->iterations;
}

static void every_method_gains_from_a_few_steps_of_cg(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *inner = few_steps(staggered_operator(p.links, MASS, LATTASK_EVEN), LATTASK_CG, 8);
    const int plain = plain_iterations(p);
    for (int k = 0; k < 9; k++) {
        test_context("solver %d, precision %d", k / 3, k % 3);
        check_preconditioned(p, inner, method_options((lattask_solver)(k / 3), (lattask_precision)(k % 3), 0),
                             plain / 3);
    }
}

static void solvers_nest_three_deep_on_all_sites(void)
{
    const problem p = make_problem(DIMS, 2, 1, LATTASK_NAIVE);
    lattask_operator *m = staggered_operator(p.links, MASS, LATTASK_BOTH),
                     *middle = make_solver(m, few_steps(m, LATTASK_CG, 6),
                                           method_options(LATTASK_GCR, LATTASK_HALF, 3));
    check_preconditioned(p, middle, method_options(LATTASK_GCR, LATTASK_SINGLE, 0), plain_iterations(p) / 4);
}

static void a_solve_to_a_tolerance_preconditions_too(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    lattask_solve_options rough = method_options(LATTASK_CG, LATTASK_SINGLE, 0);
    rough.tolerance = 1e-3;
    lattask_operator *inner = make_solver(staggered_operator(p.links, MASS, LATTASK_BOTH), NULL, rough);
    check_preconditioned(p, inner, method_options(LATTASK_GCR, LATTASK_SINGLE, 0), 5);
}

static lattask_status apply_zero(void *context, const lattask_product *product)
{
    (void)context;
    return lattask_zero(product->out);
}

static void a_useless_preconditioner_gives_way_to_plain_cg(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *m = staggered_operator(p.links, MASS, LATTASK_BOTH), *zero = NULL;
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space = (lattask_space){p.on.lattice, LATTASK_VECTOR, LATTASK_EVEN};
    definition.apply = apply_zero;
    REQUIRE_OK(lattask_operator_create(&definition, &zero));
    keep_operator(zero);
    const ref_field b = ref_noise(DIMS, 1, 2);
    for (lattask_solver solver = LATTASK_BICGSTAB; solver <= LATTASK_CG; solver++) {
        const lattask_solve_options options = method_options(solver, LATTASK_SINGLE, 0);
        const solution found = solve_by(p, make_solver(m, zero, options), b);
        check_reports(p, MASS, b, options, found, true);
        CHECK(found.reports->fell_back);
    }
}

/* A source of zero closes the gate of the iteration that first asks for links in a lower precision. */
static void a_skipped_iteration_leaves_the_links_whole(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    const setting single = in_precision(p.on, LATTASK_SINGLE);
    lattask_operator *m = staggered_operator(p.links, MASS, LATTASK_BOTH);
    const ref_field in = ref_noise(DIMS, 1, 2);
    CHECK(ref_norm2(applied(single, few_steps(m, LATTASK_GCR, 2), ref_zero(DIMS, 1))) == 0);
    CHECK_FIELDS_CLOSE(applied(single, m, in), ref_dirac(p.host_links, MASS, in), 1e-5);

    lattask_wilson *wilson =
        make_wilson(upload(p.on, ref_random_gauge(DIMS, 1, 0.4)), wilson_options(0.12, 1.2));
    lattask_field *out = make_spinor(single, LATTASK_BOTH, 1), *wide = make_spinor(p.on, LATTASK_BOTH, 1);
    const ref_field spinor = ref_noise(DIMS, 4, 2);
    REQUIRE_OK(lattask_operator_apply(few_steps(wilson_operator(wilson, LATTASK_BOTH), LATTASK_GCR, 2), out,
                                      make_spinor(single, LATTASK_BOTH, 1), false));
    REQUIRE_OK(lattask_wilson_apply(wilson, out, upload_spinors(single, spinor, LATTASK_BOTH), false));
    REQUIRE_OK(lattask_wilson_apply(wilson, wide, upload_spinors(p.on, spinor, LATTASK_BOTH), false));
    CHECK_FIELDS_CLOSE(download(out, 4), download(wide, 4), 1e-5);
}

static void more_directions_take_fewer_iterations(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    int before = 20000;
    for (int directions = 1; directions <= 64; directions *= 8) {
        lattask_solve_options options = method_options(LATTASK_GCR, LATTASK_DOUBLE, 0);
        options.directions = directions;
        const lattask_solve_report report =
            *solve_by(p, make_solver(staggered_operator(p.links, 0.5, LATTASK_EVEN), NULL, options),
                      ref_noise(DIMS, 1, 2))
                 .reports;
        CHECK_THAT(report.converged && !report.fell_back && report.iterations < before, "%d iterations",
                   report.iterations);
        before = report.iterations;
    }
}

TEST_SUITE(TEST(one_step_follows_its_formula), TEST(steps_stop_at_the_tolerance),
           TEST(every_method_gains_from_a_few_steps_of_cg), TEST(solvers_nest_three_deep_on_all_sites),
           TEST(a_solve_to_a_tolerance_preconditions_too),
           TEST(a_useless_preconditioner_gives_way_to_plain_cg),
           TEST(a_skipped_iteration_leaves_the_links_whole), TEST(more_directions_take_fewer_iterations))
