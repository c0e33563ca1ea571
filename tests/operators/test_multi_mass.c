/* Several masses in one solve: every true residual, the work saved, and members that stay apart. */
#include "tests/operators/problem.h"

#include <math.h>

static const double MASSES[] = {0.1, 1, 0.002, 0.03, 0.1, 0.4, 0.0021};
enum { COUNT = COUNT_OF(MASSES) };

static void every_true_residual_meets_the_tolerance(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
        for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_BOTH; parity++) {
            test_context("precision %d, parity %d", precision, parity);
            const ref_field b = restricted(ref_noise(p.on.dims, (int)parity, 1), parity);
            const lattask_solve_options options = solve_options(precision, 1e-11);
            const solution *found = solve_masses(p.on, p.links, COUNT, MASSES, b, &options);
            for (int i = 0; i < COUNT; i++)
                check_reports(p, MASSES[i], b, options, found[i], true);
            CHECK_FIELDS_SAME(found[4].x, found[0].x);
            CHECK(found[1].reports->iterations < found[2].reports->iterations);
        }
}

/* The arithmetic of solving together, over that of solving one by one. */
static double share_of_work(problem p, int count, lattask_precision precision)
{
    const double masses[] = {0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 0.11, 0.12};
    const ref_field b = restricted(ref_noise(p.on.dims, 1, 2), LATTASK_ODD);
    const lattask_solve_options options = solve_options(precision, 1e-9);
    const double *flops = &lattask_runtime_describe(test_runtime())->flops, start = *flops;
    solve_masses(p.on, p.links, count, masses, b, &options);
    const double together = *flops - start;
    for (int i = 0; i < count; i++)
        solve(p.on, p.links, masses[i], b, &options);
    return together / (*flops - start - together);
}

/* Refinement would hide shifts that did nothing: that would take more work than separate solves. */
static void shifts_save_work(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        test_context("precision %d", precision);
        CHECK_CLOSE(share_of_work(p, 8, precision), 0, 0.3);
        CHECK_CLOSE(share_of_work(p, 3, precision), 0, 0.95);
    }
}

static void neither_companions_nor_the_order_of_masses_change_a_bit(void)
{
    const problem p = small_problem();
    const ref_field b = unlike_sources(p);
    const double masses[] = {0.3, 0.05, 0.2, 0.22, 0.24, 0.26, 0.28, 2},
                 reversed[] = {2, 0.28, 0.26, 0.24, 0.22, 0.2, 0.05, 0.3};
    enum { LAST = COUNT_OF(masses) - 1 };
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const lattask_solve_options options = solve_options(precision, 1e-10);
        const solution *together = solve_masses(p.on, p.links, LAST + 1, masses, b, &options);
        for (int k = 0; k < b.batch; k++) {
            test_context("precision %d, member %d", precision, k);
            const solution *alone =
                solve_masses(p.on, p.links, LAST + 1, reversed, ref_member(b, k), &options);
            for (int i = 0; i <= LAST; i++) {
                CHECK_FIELDS_SAME(ref_member(together[i].x, k), alone[LAST - i].x);
                CHECK(together[i].reports[k].converged);
                CHECK(together[i].reports[k].iterations == alone[LAST - i].reports->iterations);
            }
        }
    }
}

static void a_mass_that_falls_short_says_so_alone(void)
{
    const problem p = small_problem();
    const double masses[] = {0.01, 0.011, 0.012, 0.013, 0.014, 0.015, 0.016, 50};
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
        for (lattask_parity parity = LATTASK_ODD; parity <= LATTASK_BOTH; parity++) {
            const ref_field b = restricted(ref_noise(p.on.dims, 1, 3), parity);
            lattask_solve_options options = solve_options(precision, 1e-10);
            options.max_iterations = 20;
            const solution *found = solve_masses(p.on, p.links, COUNT_OF(masses), masses, b, &options);
            for (size_t i = 0; i < COUNT_OF(masses); i++)
                check_reports(p, masses[i], b, options, found[i], masses[i] > 1);
        }
}

static void sharing_needs_no_higher_limit_on_iterations(void)
{
    const problem p = small_problem();
    const double masses[] = {0.05, 0.051, 0.052, 0.053, 0.054, 0.055, 0.3};
    const ref_field b = ref_noise(p.on.dims, 1, 7);
    lattask_solve_options options = solve_options(LATTASK_DOUBLE, 1e-10);
    options.max_iterations = solve(p.on, p.links, masses[0], b, &options).reports->iterations + 2;
    const solution *found = solve_masses(p.on, p.links, COUNT_OF(masses), masses, b, &options);
    for (size_t i = 0; i < COUNT_OF(masses); i++)
        check_reports(p, masses[i], b, options, found[i], true);
}

static void extreme_masses_and_scales_stay_finite(void)
{
    const problem p = small_problem();
    const double masses[] = {1e6, 1e-3, 1e3, 0.5};
    const ref_field noise = restricted(ref_noise(p.on.dims, 1, 4), LATTASK_EVEN);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const ref_field b = ref_combine(precision == LATTASK_SINGLE ? 1e60 : 1e-60, noise, 0, noise);
        lattask_solve_options options = solve_options(precision, 1e-10);
        options.relative_tolerance = 1e-6;
        const solution *found = solve_masses(p.on, p.links, COUNT_OF(masses), masses, b, &options);
        for (size_t i = 0; i < COUNT_OF(masses); i++)
            check_reports(p, masses[i], b, options, found[i], true);
    }
}

static void each_guess_is_used(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 5);
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.use_guess = true;
    lattask_field *x[] = {upload(p.on, b), upload(p.on, ref_solve(p.host_links, 0.1, b))};
    lattask_solve_report reports[2];
    REQUIRE_OK(lattask_staggered_solve_masses(p.links, 2, (const double[]){0.1, 0.1}, x, upload(p.on, b),
                                              &options, reports));
    CHECK(reports[0].converged && reports[0].iterations > 0);
    CHECK(reports[1].converged && reports[1].iterations == 0);
}

static void bad_lists_are_refused(void)
{
    const problem p = small_problem();
    const ref_field noise = ref_noise(p.on.dims, 1, 6);
    lattask_field *b = upload(p.on, noise), *x = upload(p.on, noise), *y = upload(p.on, noise);
    const struct {
        int count;
        const double *masses;
        lattask_field *const *x;
        const char *cause;
    } cases[] = {
        {0, MASSES, (lattask_field *[]){x, y}, "0 masses"},
        {65, MASSES, (lattask_field *[]){x, y}, "65 masses"},
        {2, NULL, (lattask_field *[]){x, y}, "NULL"},
        {2, (const double[]){0.1, NAN}, (lattask_field *[]){x, y}, "mass is nan"},
        {2, MASSES, NULL, "NULL"},
        {2, MASSES, (lattask_field *[]){x, NULL}, "NULL"},
        {2, MASSES, (lattask_field *[]){x, x}, "x[0] and x[1]"},
        {2, MASSES, (lattask_field *[]){x, b}, "same field"},
    };
    lattask_solve_report reports[2];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_FAILS(lattask_staggered_solve_masses(p.links, cases[i].count, cases[i].masses, cases[i].x, b,
                                                   NULL, reports),
                    LATTASK_ERROR_ARGUMENT, cases[i].cause);
    CHECK_FIELDS_SAME(download(x, 1), noise);
}

static void a_zero_member_has_a_zero_solution_for_every_mass(void)
{
    const problem p = small_problem();
    const double masses[] = {0.2, 0.22, 0.24, 0.26, 0.28, 0.3, 0.32, 2};
    const ref_field b = restricted(ref_noise(p.on.dims, 2, 8), LATTASK_EVEN), zero = ref_zero(p.on.dims, 1);
    for (size_t i = 0; i < b.count; i++)
        b.values[i] *= i % 12 < 6 ? 0 : 1;
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const lattask_solve_options options = solve_options(precision, 1e-10);
        const solution *beside = solve_masses(p.on, p.links, COUNT_OF(masses), masses, b, &options),
                       *alone = solve_masses(p.on, p.links, COUNT_OF(masses), masses, zero, &options);
        for (size_t i = 0; i < COUNT_OF(masses); i++) {
            test_context("precision %d, mass %g", precision, masses[i]);
            check_zero_member(beside[i], 0);
            check_zero_member(alone[i], 0);
            check_reports(p, masses[i], ref_member(b, 1), options,
                          (solution){ref_member(beside[i].x, 1), beside[i].reports + 1}, true);
        }
    }
}

TEST_SUITE(TEST(every_true_residual_meets_the_tolerance), TEST(shifts_save_work),
           TEST(neither_companions_nor_the_order_of_masses_change_a_bit),
           TEST(a_mass_that_falls_short_says_so_alone), TEST(extreme_masses_and_scales_stay_finite),
           TEST(each_guess_is_used), TEST(sharing_needs_no_higher_limit_on_iterations),
           TEST(bad_lists_are_refused), TEST(a_zero_member_has_a_zero_solution_for_every_mass))
