/* Deflated solves, against the reference's residuals. */
#include "tests/operators/problem.h"

#include <math.h>

enum { MODES = 48 };
static const double LIGHT = 0.002;

/* Random links have many small eigenvalues, even on a small lattice. */
static problem hard_problem(lattask_staggered_options action)
{
    static const int dims[4] = {4, 4, 4, 6};
    problem p = {.on = make_setting(dims, 1, 1, LATTASK_DOUBLE)};
    p.links = make_links(upload(p.on, ref_random_gauge(dims, 1, 10)), action);
    p.host_links = download_links(p.on, p.links);
    return p;
}

static lattask_solve_options deflated(problem p, lattask_precision of_modes, double tolerance, int modes)
{
    lattask_solve_options options = solve_options(LATTASK_SINGLE, 1e-10);
    options.deflation = find_pairs(staggered_operator(p.links, 0, LATTASK_EVEN), modes, of_modes, tolerance);
    return options;
}

static void every_precision_meets_the_tolerance_sooner(void)
{
    const problem p = hard_problem(action_options(LATTASK_HISQ));
    const ref_field b = unlike_sources(p);
    const int plain = solve(p.on, p.links, LIGHT, b, NULL).reports->iterations;
    for (lattask_precision of_modes = LATTASK_DOUBLE; of_modes <= LATTASK_SINGLE; of_modes++) {
        lattask_solve_options options = deflated(p, of_modes, 0, MODES);
        for (options.precision = LATTASK_DOUBLE; options.precision <= LATTASK_HALF; options.precision++) {
            test_context("modes in %d, solve in %d", of_modes, options.precision);
            const solution found = solve(p.on, p.links, LIGHT, b, &options);
            check_zero_member(found, 1);
            for (int k = 0; k < b.batch; k += k == 0 ? 2 : 1)
                check_reports(p, LIGHT, ref_member(b, k), options,
                              (solution){ref_member(found.x, k), found.reports + k}, true);
            CHECK_THAT(found.reports->iterations < plain / 3 && !found.reports->fell_back, "%d of %d",
                       found.reports->iterations, plain);

            const solution alone = solve(p.on, p.links, LIGHT, ref_member(b, 2), &options);
            CHECK_FIELDS_SAME(alone.x, ref_member(found.x, 2));
            CHECK(alone.reports->iterations == found.reports[2].iterations);
        }
    }
}

static void any_modes_will_do(void)
{
    const problem p = hard_problem(action_options(LATTASK_NAIVE));
    const ref_field b = ref_noise(p.on.dims, 1, 3);
    const struct {
        int modes;
        double tolerance, mass, most; /* of the plain solve's iterations */
    } cases[] = {{1, 0, LIGHT, 1},
                 {3, 0, LIGHT, 1.1},
                 {MODES, 0.1, LIGHT, 0.6},
                 {MODES, 0, 1e-5, 0.4},
                 {MODES, 0, 2, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const lattask_solve_options options = deflated(p, LATTASK_SINGLE, cases[i].tolerance, cases[i].modes);
        const solution found = solve(p.on, p.links, cases[i].mass, b, &options);
        const int plain = solve(p.on, p.links, cases[i].mass, b, NULL).reports->iterations;
        check_reports(p, cases[i].mass, b, options, found, true);
        CHECK_THAT(found.reports->iterations <= cases[i].most * plain, "case %zu: %d of %d", i,
                   found.reports->iterations, plain);
    }
}

static void the_whole_spectrum_leaves_no_iterations(void)
{
    const problem p = make_problem((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_NAIVE);
    const ref_field b = ref_noise(p.on.dims, 2, 3);
    const lattask_solve_options options = deflated(p, LATTASK_DOUBLE, 0, 384);
    const solution found = solve(p.on, p.links, MASS, b, &options);
    CHECK(found.reports->converged && found.reports->iterations == 0);
    CHECK(ref_residual(p.host_links, MASS, found.x, b) < 1e-10);
}

static void one_set_serves_all_masses_and_shifts(void)
{
    const problem p = hard_problem(action_options(LATTASK_NAIVE));
    const double masses[] = {0.5, LIGHT, 0.6, 0.01, 0.7, 0.8}, shifts[] = {3, 0, 1e-3, 2};
    const ref_field b = restricted(ref_noise(p.on.dims, 2, 3), LATTASK_EVEN);
    lattask_solve_options options = deflated(p, LATTASK_SINGLE, 0, MODES);
    const solution *found = solve_masses(p.on, p.links, COUNT_OF(masses), masses, b, &options);
    const int plain = solve(p.on, p.links, LIGHT, b, NULL).reports->iterations;
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        check_reports(p, masses[i], b, options, found[i], true);
        CHECK(found[i].reports->iterations < plain / 3);
    }

    lattask_field *x[COUNT_OF(shifts)];
    lattask_solve_report reports[COUNT_OF(shifts)][2];
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        x[i] = make_vector(p.on, LATTASK_EVEN, 2);
    for (options.solver = LATTASK_BICGSTAB; options.solver <= LATTASK_CG; options.solver++) {
        REQUIRE_OK(lattask_solve_shifts(
            make_solver(staggered_operator(p.links, LIGHT, LATTASK_EVEN), NULL, options), COUNT_OF(shifts),
            shifts, x, upload_parity(p.on, b, LATTASK_EVEN), reports[0]));
        for (size_t i = 0; i < COUNT_OF(shifts); i++) {
            const ref_field image = ref_normal(p, sqrt(LIGHT * LIGHT + shifts[i] / 4), download(x[i], 2));
            CHECK(reports[i]->converged && ref_norm2(ref_combine(1, b, -1, image)) < 1e-20 * ref_norm2(b));
            CHECK(options.solver != LATTASK_CG || reports[i]->iterations < plain / 3);
        }
    }
}

static void far_sites_and_limits_are_still_heeded(void)
{
    const problem p = hard_problem(action_options(LATTASK_NAIVE));
    const ref_field b = ref_point_source(p.on.dims, 1, (ref_site){{0}});
    lattask_solve_options options = deflated(p, LATTASK_SINGLE, 0, MODES);
    options.precision = LATTASK_DOUBLE;
    options.tolerance = 1e-4;
    options.relative_tolerance = 1e-11;
    const solution found = solve(p.on, p.links, 0.05, b, &options);
    CHECK(found.reports->converged && found.reports->relative_residual <= 1e-11);

    options.tolerance = 1e-10;
    options.relative_tolerance = 0;
    options.max_iterations = 30;
    const solution cut = solve(p.on, p.links, LIGHT, b, &options);
    check_reports(p, LIGHT, b, options, cut, false);
    CHECK(cut.reports->iterations == 30);
}

#define REFUSED(call, text) CHECK_FAILS(call, LATTASK_ERROR_ARGUMENT, text)

static void modes_of_another_operator_are_refused(void)
{
    const lattask_staggered_options hisq = action_options(LATTASK_HISQ);
    lattask_staggered_options charm = hisq, periodic = hisq;
    charm.naik_epsilon = -1e-4;
    periodic.time_boundary = LATTASK_PERIODIC;
    const problem p = hard_problem(hisq);
    const ref_field gauge = ref_random_gauge(p.on.dims, 1, 10), changed = ref_copy(gauge);
    changed.links[7][2] = changed.links[7][1];
    lattask_staggered *const others[] = {make_links(upload(p.on, changed), hisq),
                                         make_links(upload(p.on, gauge), charm),
                                         make_links(upload(p.on, gauge), periodic),
                                         make_links(upload(p.on, gauge), action_options(LATTASK_ASQTAD))};
    lattask_solve_options options = deflated(p, LATTASK_SINGLE, 1e-2, 1);
    lattask_field *x = make_vector(p.on, LATTASK_BOTH, 1), *b = make_vector(p.on, LATTASK_BOTH, 1);
    lattask_solve_report report;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REFUSED(lattask_staggered_solve(others[i], MASS, x, b, &options, &report),
                "another gauge field or operator");

    double shift = 0;
    lattask_staggered *again =
        make_links(upload(p.on, download(upload(in_precision(p.on, LATTASK_SINGLE), gauge), 0)), hisq);
    REQUIRE_OK(
        lattask_eigenpairs_match(options.deflation, staggered_operator(again, 0.5, LATTASK_EVEN), &shift));
    CHECK_CLOSE(shift, 1, 1e-6);
    REQUIRE_OK(
        lattask_eigenpairs_match(options.deflation, staggered_operator(p.links, 1e6, LATTASK_EVEN), NULL));

    lattask_operator *solver = NULL, *even = staggered_operator(p.links, MASS, LATTASK_EVEN);
    REFUSED(lattask_solver_create(staggered_operator(p.links, MASS, LATTASK_ODD), NULL, &options, &solver),
            "parity");
    REFUSED(lattask_solver_create(
                make_own(p, test_alloc(1, sizeof(own_operator)), LATTASK_HAS_DAGGER, LATTASK_DOUBLE), NULL,
                &options, &solver),
            "positive");
    x = make_vector(p.on, LATTASK_EVEN, 1);
    REFUSED(lattask_solve_shifts(make_solver(even, NULL, options), 1, (double[]){-0.01}, &x,
                                 make_vector(p.on, LATTASK_EVEN, 1), &report),
            "negative");
    options.steps = 3;
    REFUSED(lattask_solver_create(even, NULL, &options, &solver), "cannot deflate");
}

/* Half precision would take many more iterations, so it gives way. */
static void half_precision_does_not_cost_at_light_masses(void)
{
    const problem p = hard_problem(action_options(LATTASK_NAIVE));
    const ref_field b = ref_noise(p.on.dims, 1, 3);
    const lattask_solve_options half = solve_options(LATTASK_HALF, 1e-10);
    CHECK_FIELDS_SAME(solve(p.on, p.links, LIGHT, b, &half).x, solve(p.on, p.links, LIGHT, b, NULL).x);
    CHECK(ref_norm2(ref_combine(1, solve(p.on, p.links, 0.01, b, &half).x, -1,
                                solve(p.on, p.links, 0.01, b, NULL).x)) > 0);
}

TEST_SUITE(TEST(every_precision_meets_the_tolerance_sooner), TEST(any_modes_will_do),
           TEST(the_whole_spectrum_leaves_no_iterations), TEST(one_set_serves_all_masses_and_shifts),
           TEST(far_sites_and_limits_are_still_heeded), TEST(modes_of_another_operator_are_refused),
           TEST(half_precision_does_not_cost_at_light_masses))
