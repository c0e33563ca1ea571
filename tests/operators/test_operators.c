/* Operators: the built-in ones, those made from others, an application's own, and solves with them. */
#include "tests/operators/problem.h"

#include <math.h>

static const int DIMS[4] = {4, 4, 4, 4};

static ref_field applied(problem p, lattask_operator *a, ref_field in, bool dagger)
{
    const lattask_parity parity = lattask_operator_space(a).parity;
    lattask_field *out = make_vector(p.on, parity, in.batch);
    REQUIRE_OK(lattask_operator_apply(a, out, upload_parity(p.on, in, parity), dagger));
    return restricted(download(out, in.batch), parity);
}

static lattask_operator *derived(lattask_status (*derive)(lattask_operator *, lattask_operator **),
                                 lattask_operator *a)
{
    lattask_operator *made = NULL;
    REQUIRE_OK(derive(a, &made));
    return keep_operator(made);
}

static lattask_operator *shifted(lattask_operator *a, double scale, double shift)
{
    lattask_operator *made = NULL;
    REQUIRE_OK(lattask_shifted_operator(a, scale, shift, &made));
    return keep_operator(made);
}

static void operators_follow_their_formulas(void)
{
    const problem p = small_problem();
    lattask_operator *m = staggered_operator(p.links, MASS, LATTASK_BOTH);
    for (int batch = 2; batch <= 3; batch++) {
        const ref_field in = ref_noise(p.on.dims, batch, 3), m_in = ref_dirac(p.host_links, MASS, in),
                        dagger_in = ref_combine(4 * MASS, in, -1, m_in), odd = restricted(in, LATTASK_ODD);
        CHECK_FIELDS_CLOSE(applied(p, m, in, false), m_in, 1e-13);
        CHECK_FIELDS_CLOSE(applied(p, m, in, true), dagger_in, 1e-13);
        CHECK_FIELDS_CLOSE(applied(p, derived(lattask_adjoint_operator, m), in, false), dagger_in, 1e-13);
        CHECK_FIELDS_CLOSE(applied(p, derived(lattask_normal_operator, m), in, true), ref_normal(p, MASS, in),
                           1e-12);
        CHECK_FIELDS_CLOSE(applied(p, shifted(m, -2, 0.5), in, true), ref_combine(-2, dagger_in, 0.5, in),
                           1e-13);
        CHECK_FIELDS_CLOSE(applied(p, staggered_operator(p.links, 0, LATTASK_ODD), in, false),
                           ref_normal(p, 0, odd), 1e-12);
    }
}

static void flags_follow_from_the_algebra(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    const unsigned hermitian = LATTASK_HAS_DAGGER | LATTASK_HERMITIAN,
                   positive = hermitian | LATTASK_POSITIVE;
    lattask_operator *m = staggered_operator(p.links, MASS, LATTASK_BOTH),
                     *normal = derived(lattask_normal_operator, m);
    CHECK((lattask_operator_flags(m) & positive) == LATTASK_HAS_DAGGER);
    CHECK((lattask_operator_flags(normal) & positive) == positive);
    CHECK((lattask_operator_flags(shifted(normal, 2, 1)) & positive) == positive);
    CHECK((lattask_operator_flags(shifted(normal, 1, -1)) & positive) == hermitian);
    CHECK((lattask_operator_flags(shifted(normal, -1, 1)) & positive) == hermitian);
    CHECK(lattask_operator_flags(make_solver(normal, NULL, method_options(LATTASK_CG, LATTASK_SINGLE, 0))) ==
          positive);
    CHECK(lattask_operator_flags(make_solver(normal, NULL, method_options(LATTASK_CG, LATTASK_SINGLE, 3))) ==
          0);
}

static void an_operator_lives_while_another_needs_it(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    own_operator own = {0};
    const lattask_operator_definition definition = define_own(p, &own, LATTASK_HAS_DAGGER);
    lattask_operator *m = NULL, *normal = NULL, *solver = NULL;
    REQUIRE_OK(lattask_operator_create(&definition, &m));
    REQUIRE_OK(lattask_normal_operator(m, &normal));
    REQUIRE_OK(lattask_solver_create(normal, NULL, NULL, &solver));
    lattask_operator_free(m);
    lattask_operator_free(normal);
    CHECK(solve_by(p, solver, ref_noise(DIMS, 1, 1)).reports->converged && own.releases == 0);
    lattask_operator_free(solver);
    CHECK(own.releases == 1);
}

static void every_method_solves_an_applications_operator(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    const ref_field b = ref_noise(DIMS, 2, 4);
    for (int k = 0; k < 9; k++) {
        const lattask_solve_options options = method_options((lattask_solver)(k / 3), LATTASK_HALF, 0);
        own_operator *own = test_alloc(1, sizeof *own);
        test_context("solver %d, an operator down to precision %d", k / 3, k % 3);
        lattask_operator *m = make_own(p, own, LATTASK_HAS_DAGGER, (lattask_precision)(k % 3));
        check_reports(p, MASS, b, options, solve_by(p, make_solver(m, NULL, options), b), true);
        CHECK(own->lowest_seen == (lattask_precision)(k % 3));
    }
}

static void a_solver_gives_the_same_bits_at_each_use(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    const ref_field b = ref_noise(DIMS, 2, 4);
    const lattask_solve_options options = method_options(LATTASK_CG, LATTASK_SINGLE, 0);
    lattask_operator *solver = make_solver(staggered_operator(p.links, MASS, LATTASK_BOTH), NULL, options);
    const ref_field expected = solve(p.on, p.links, MASS, b, &options).x;
    CHECK_FIELDS_SAME(solve_by(p, solver, b).x, expected);
    CHECK_FIELDS_SAME(solve_by(p, solver, ref_member(b, 1)).x, ref_member(expected, 1));
    CHECK_FIELDS_SAME(solve_by(p, solver, b).x, expected);
    CHECK_FIELDS_SAME(applied(p, solver, b, false), expected);
}

static void check_shifted_solution(problem p, ref_field b, double shift, lattask_field *x,
                                   const lattask_solve_report *reports)
{
    const lattask_parity parity = lattask_field_describe(x)->parity;
    const ref_field found = restricted(download(x, b.batch), parity),
                    a_x = parity == LATTASK_BOTH ? ref_dirac(p.host_links, MASS, found)
                                                 : ref_normal(p, MASS, found),
                    r = ref_combine(1, b, -1, ref_combine(1, a_x, shift, found));
    for (int k = 0; k < b.batch; k++) {
        CHECK(reports[k].converged && reports[k].iterations > 0);
        CHECK_CLOSE(sqrt(ref_norm2(ref_member(r, k)) / ref_norm2(ref_member(b, k))), reports[k].true_residual,
                    1e-13);
    }
}

static void check_shifts(problem p, lattask_parity parity, lattask_solve_options options,
                         const double shifts[4])
{
    const ref_field b = restricted(ref_noise(DIMS, 2, 5), parity);
    lattask_field *x[4];
    lattask_solve_report reports[4][2];
    for (int i = 0; i < 4; i++)
        x[i] = upload_parity(p.on, ref_noise(DIMS, 2, 6), parity);
    lattask_operator *solver = make_solver(staggered_operator(p.links, MASS, parity), NULL, options);
    REQUIRE_OK(lattask_solve_shifts(solver, 4, shifts, x, upload_parity(p.on, b, parity), reports[0]));
    for (int i = 0; i < 4; i++)
        check_shifted_solution(p, b, shifts[i], x[i], reports[i]);
}

static void shifted_solves_meet_the_tolerance_in_any_order(void)
{
    const problem p = make_problem(DIMS, 1, 2, LATTASK_NAIVE);
    const double shifts[] = {3, 0.1, 0.5, 0.1};
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
        check_shifts(p, LATTASK_ODD, method_options(LATTASK_CG, precision, 0), shifts);
    check_shifts(p, LATTASK_EVEN, method_options(LATTASK_CG, LATTASK_SINGLE, 0), (double[]){1, -0.05, 0, 2});
    check_shifts(p, LATTASK_BOTH, method_options(LATTASK_GCR, LATTASK_SINGLE, 0), (double[]){3, 0, 0.5, 1});
}

/* More than one kernel takes, and than one batch holds. Only double precision leaves nothing to refine. */
static void shifts_meet_their_own_tolerances(void)
{
    enum { SHIFTS = 11, BATCH = 2 };
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    const ref_field b = restricted(ref_noise(DIMS, BATCH, 5), LATTASK_EVEN);
    double shifts[SHIFTS], tolerances[SHIFTS];
    lattask_field *x[SHIFTS];
    lattask_solve_report reports[SHIFTS][BATCH];
    for (int i = 0; i < SHIFTS; i++) {
        shifts[i] = 0.3 * (i * 4 % SHIFTS) * (i * 4 % SHIFTS); /* in no order */
        tolerances[i] = 1e-7 / (1 + i * i * i);
        x[i] = upload_parity(p.on, ref_noise(DIMS, BATCH, 6), LATTASK_EVEN);
    }
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        lattask_operator *solver = make_solver(staggered_operator(p.links, MASS, LATTASK_EVEN), NULL,
                                               method_options(LATTASK_CG, precision, 0));
        lattask_field *source = upload_parity(p.on, b, LATTASK_EVEN);
        CHECK_FAILS(lattask_solve_shifts_to(solver, 1, shifts, NULL, x, source, reports[0]),
                    LATTASK_ERROR_ARGUMENT, "tolerances is NULL");
        CHECK_FAILS(lattask_solve_shifts_to(solver, 2, shifts, (double[]){0.1, 1}, x, source, reports[0]),
                    LATTASK_ERROR_ARGUMENT, "tolerance 1 is 1");
        REQUIRE_OK(lattask_solve_shifts_to(solver, SHIFTS, shifts, tolerances, x, source, reports[0]));
        for (int i = 0; i < SHIFTS; i++) {
            test_context("precision %d, shift %d", precision, i);
            check_shifted_solution(p, b, shifts[i], x[i], reports[i]);
            CHECK(fmax(reports[i][0].true_residual, reports[i][1].true_residual) <= tolerances[i]);
        }
    }
}

static void shifts_cost_no_products(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    own_operator *own = test_alloc(1, sizeof *own);
    lattask_operator *normal = derived(lattask_normal_operator,
                                       make_own(p, own, LATTASK_HAS_DAGGER, LATTASK_DOUBLE)),
                     *solver = make_solver(normal, NULL, method_options(LATTASK_CG, LATTASK_DOUBLE, 0));
    lattask_field *b = upload(p.on, ref_noise(DIMS, 1, 5)), *x[4];
    for (int i = 0; i < 4; i++)
        x[i] = make_vector(p.on, LATTASK_BOTH, 1);
    lattask_solve_report reports[4];
    REQUIRE_OK(lattask_solve(solver, x[0], b, reports));
    const int alone = own->calls;
    REQUIRE_OK(lattask_solve_shifts(solver, 4, (double[]){0, 0.01, 0.02, 0.03}, x, b, reports));
    CHECK_THAT(own->calls - alone <= alone + 2 * 4, "%d products, and %d for one", own->calls - alone, alone);
}

static void wilson_quarks_are_solved_on_one_parity(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    lattask_wilson *wilson =
        make_wilson(upload(on, ref_random_gauge(DIMS, 1, 0.4)), wilson_options(0.12, 1.2));
    const ref_field host = restricted(ref_noise(DIMS, 4, 2), LATTASK_ODD);
    lattask_field *b = upload_spinors(on, host, LATTASK_ODD), *x = make_spinor(on, LATTASK_ODD, 1);
    lattask_solve_report report;
    REQUIRE_OK(lattask_solve(make_solver(wilson_operator(wilson, LATTASK_ODD), NULL,
                                         method_options(LATTASK_BICGSTAB, LATTASK_SINGLE, 0)),
                             x, b, &report));
    REQUIRE_OK(lattask_wilson_apply(wilson, b, x, false));
    CHECK(report.converged);
    CHECK_FIELDS_CLOSE(restricted(download(b, 4), LATTASK_ODD), host, 1e-9);
}

static void a_failing_product_ends_the_solve(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    own_operator *own = test_alloc(1, sizeof *own);
    lattask_operator *m = make_own(p, own, 0, LATTASK_DOUBLE),
                     *solver =
                         make_solver(m, make_solver(m, NULL, method_options(LATTASK_GCR, LATTASK_DOUBLE, 3)),
                                     method_options(LATTASK_GCR, LATTASK_DOUBLE, 0));
    const ref_field b = ref_noise(DIMS, 1, 5);
    const ref_field expected = solve_by(p, solver, b).x;
    for (int call = 1; call <= 6; call++) {
        own->failing_call = own->calls + call;
        CHECK_FAILS(lattask_solve(solver, make_vector(p.on, LATTASK_BOTH, 1), upload(p.on, b),
                                  &(lattask_solve_report){0}),
                    LATTASK_ERROR_NUMERIC, "apply function has failed");
        CHECK(own->calls == own->failing_call);
    }
    CHECK_FIELDS_SAME(solve_by(p, solver, b).x, expected);
}

#define REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static void bad_definitions_are_refused(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    own_operator own = {0};
    const lattask_operator_definition good = define_own(p, &own, 0);
    lattask_operator_definition bad[] = {good, good, good, good, good};
    bad[0].space.lattice = NULL;
    bad[1].space.kind = LATTASK_LINKS;
    bad[2].flags = 1 << 20;
    bad[3].apply = NULL;
    bad[4].size = 0;
    const char *const causes[] = {"lattice is NULL", "links", "flags", "apply", "initialiser"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        lattask_operator *a = (lattask_operator *)&own;
        REFUSED(lattask_operator_create(&bad[i], &a), causes[i]);
        CHECK(a == NULL && own.releases == 0);
    }
}

static void bad_uses_are_refused(void)
{
    const problem p = make_problem(DIMS, 1, 1, LATTASK_NAIVE);
    lattask_operator *plain = make_own(p, test_alloc(1, sizeof(own_operator)), 0, LATTASK_DOUBLE),
                     *made = NULL, *even = staggered_operator(p.links, MASS, LATTASK_EVEN),
                     *m = staggered_operator(p.links, MASS, LATTASK_BOTH);
    lattask_field *x = make_vector(p.on, LATTASK_BOTH, 1), *b = upload(p.on, ref_noise(DIMS, 1, 1));
    const setting single = in_precision(p.on, LATTASK_SINGLE);
    const lattask_solve_options cg = method_options(LATTASK_CG, LATTASK_SINGLE, 0),
                                few = method_options(LATTASK_GCR, LATTASK_SINGLE, 2);
    lattask_solve_report reports[2];
    REFUSED(lattask_operator_apply(plain, x, b, true), "no dagger");
    REFUSED(lattask_operator_apply(plain, x, x, false), "same field");
    REFUSED(lattask_operator_apply(even, x, b, false), "the operator is on the even sites");
    REFUSED(lattask_operator_apply(plain, make_vector(single, LATTASK_BOTH, 1),
                                   make_vector(single, LATTASK_BOTH, 1), false),
            "lower precision");
    REFUSED(lattask_normal_operator(plain, &made), "no dagger");
    REFUSED(lattask_shifted_operator(plain, 1, NAN, &made), "finite");
    REFUSED(lattask_staggered_operator(p.links, 0, LATTASK_BOTH, &made), "mass");
    REFUSED(lattask_solver_create(plain, NULL, &cg, &made), "positive or has a dagger");
    REFUSED(lattask_solver_create(m, plain, &cg, &made), "only for a positive");
    REFUSED(lattask_solver_create(plain, even, NULL, &made), "parity");
    REFUSED(lattask_solve(plain, x, b, reports), "no solver");
    REFUSED(lattask_solve(make_solver(m, NULL, few), x, b, reports), "steps");
    REFUSED(lattask_staggered_solve(p.links, MASS, x, b, &few, reports), "steps");
    REFUSED(lattask_solve_shifts(make_solver(m, NULL, cg), 2, (double[]){0, 1}, (lattask_field *[]){x, x}, b,
                                 reports),
            "same field");
    REFUSED(lattask_solve_shifts(make_solver(m, NULL, cg), 1, (double[]){INFINITY}, &x, b, reports),
            "finite");
    REFUSED(lattask_solve_shifts(make_solver(m, even, cg), 1, (double[]){1}, &x, b, reports),
            "preconditioner");
    lattask_operator *boasting =
        make_own(p, test_alloc(1, sizeof(own_operator)), LATTASK_GIVES_OVERLAP, LATTASK_DOUBLE);
    REFUSED(lattask_solve(make_solver(boasting, NULL, method_options(LATTASK_GCR, LATTASK_DOUBLE, 0)), x, b,
                          reports),
            "has not given");
}

TEST_SUITE(TEST(operators_follow_their_formulas), TEST(flags_follow_from_the_algebra),
           TEST(an_operator_lives_while_another_needs_it), TEST(every_method_solves_an_applications_operator),
           TEST(a_solver_gives_the_same_bits_at_each_use),
           TEST(shifted_solves_meet_the_tolerance_in_any_order), TEST(shifts_meet_their_own_tolerances),
           TEST(shifts_cost_no_products), TEST(wilson_quarks_are_solved_on_one_parity),
           TEST(a_failing_product_ends_the_solve), TEST(bad_definitions_are_refused),
           TEST(bad_uses_are_refused))
