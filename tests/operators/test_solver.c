/* The solver: right answers, honest reports, and sources that have tripped other solvers. */
#include "tests/operators/problem.h"

#include <math.h>

static solution checked_solve(problem p, double mass, ref_field b, lattask_solve_options options,
                              bool converges)
{
    const solution found = solve(p.on, p.links, mass, b, &options);
    check_reports(p, mass, b, options, found, converges);
    return found;
}

static void solutions_match_the_reference(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const problem p = make_problem(SHAPES[shape], 1 + (int)shape / 4, 1 + (int)shape % 2, shape % 3);
        const ref_field b = ref_noise(p.on.dims, 1 + (int)shape % 2, 2),
                        expected = ref_solve(p.host_links, MASS, b);
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
            CHECK_FIELDS_CLOSE(checked_solve(p, MASS, b, solve_options(precision, 1e-12), true).x, expected,
                               1e-10);
    }
}

static void light_and_heavy_masses_converge_in_every_precision(void)
{
    const problem p = small_problem();
    const double masses[] = {0.002, 1, 100};
    for (size_t i = 0; i < COUNT_OF(masses); i++)
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            test_context("mass %g, precision %d", masses[i], precision);
            checked_solve(p, masses[i], ref_noise(p.on.dims, 1, 5), solve_options(precision, 1e-10), true);
        }
}

static void the_scale_of_the_source_does_not_matter(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 6);
    const double scales[] = {1e-50, 1e50};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            test_context("scale %g, precision %d", scales[i], precision);
            checked_solve(p, MASS, ref_combine(scales[i], b, 0, b), solve_options(precision, 1e-10), true);
        }
}

static void a_source_may_have_one_parity(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++)
        for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_ODD; parity++)
            checked_solve(p, MASS, restricted(ref_noise(p.on.dims, 2, 7), parity),
                          solve_options(precision, 1e-12), true);
}

static void a_zero_source_has_a_zero_solution(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const lattask_solve_options options = solve_options(precision, 1e-10);
        check_zero_member(solve(p.on, p.links, MASS, ref_zero(p.on.dims, 1), &options), 0);
    }
}

static void a_member_does_not_depend_on_its_companions(void)
{
    const problem p = small_problem();
    const ref_field b = unlike_sources(p);
    const double tolerances[] = {1e-4, 1e-12, 1e-30};
    for (size_t i = 0; i < COUNT_OF(tolerances); i++)
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            const lattask_solve_options options = solve_options(precision, tolerances[i]);
            const solution together = solve(p.on, p.links, MASS, b, &options);
            check_zero_member(together, 1);
            for (int k = 0; k < b.batch; k++) {
                test_context("tolerance %g, precision %d, member %d", tolerances[i], precision, k);
                const solution alone = solve(p.on, p.links, MASS, ref_member(b, k), &options);
                CHECK_FIELDS_SAME(ref_member(together.x, k), alone.x);
                CHECK(together.reports[k].iterations == alone.reports->iterations);
                CHECK_SAME_BITS(&together.reports[k].true_residual, &alone.reports->true_residual, 1);
                CHECK_SAME_BITS(&together.reports[k].relative_residual, &alone.reports->relative_residual, 1);
            }
        }
}

static void an_unreachable_tolerance_is_given_up(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        const lattask_solve_options options = solve_options(precision, 1e-30);
        const solution found = checked_solve(p, MASS, ref_noise(p.on.dims, 1, 11), options, false);
        CHECK_CLOSE(found.reports->true_residual, 0, 1e-14);
        CHECK(found.reports->iterations < options.max_iterations / 10);
    }
}

static void too_few_iterations_are_reported(void)
{
    const problem p = small_problem();
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        lattask_solve_options options = solve_options(precision, 1e-10);
        options.max_iterations = 7;
        CHECK(checked_solve(p, MASS, ref_noise(p.on.dims, 2, 12), options, false).reports->iterations == 7);

        lattask_solve_report report;
        REQUIRE_OK(lattask_staggered_pion(p.links, 1, &MASS, NULL, &options,
                                          test_alloc((size_t)p.on.dims[3], sizeof(double)), &report));
        const solution colours =
            solve(p.on, p.links, MASS, ref_point_source(p.on.dims, 3, (ref_site){{0}}), &options);
        double worst = 0;
        for (int k = 0; k < 3; k++)
            worst = fmax(worst, colours.reports[k].true_residual);
        CHECK(!report.converged && report.iterations == 7);
        CHECK_CLOSE(report.true_residual, worst, 1e-14);
    }
}

static void a_nan_in_the_source_never_converges(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 13);
    b.values[100] = NAN;
    lattask_solve_report report = {0};
    const lattask_status status = lattask_staggered_solve(p.links, MASS, make_vector(p.on, LATTASK_BOTH, 1),
                                                          upload(p.on, b), NULL, &report);
    CHECK(status == LATTASK_ERROR_NUMERIC || (status == LATTASK_OK && !report.converged));
    CHECK(report.iterations < 1000);
}

/* A single-precision copy of earlier links would still converge by refinement, but not to these bits. */
static void new_links_leave_nothing_of_the_old(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 14);
    const lattask_solve_options options = solve_options(LATTASK_SINGLE, 1e-12);
    lattask_field *gauge = upload(p.on, ref_random_gauge(p.on.dims, 15, 0.4));
    lattask_staggered_options hisq = action_options(LATTASK_HISQ);
    for (int change = 0; change < 3; change++) {
        if (change == 1)
            REQUIRE_OK(lattask_overrelax(gauge));
        hisq.naik_epsilon = change == 2 ? -0.1 : 0;
        const size_t mark = defer_mark();
        const ref_field host = download(gauge, 0);
        const problem changed = {p.on, make_links(gauge, hisq), ref_make_links(host, hisq)};
        CHECK_FIELDS_SAME(checked_solve(changed, MASS, b, options, true).x,
                          solve(p.on, make_links(upload(p.on, host), hisq), MASS, b, &options).x);
        release_to(mark);
    }
}

static solution solve_from(problem p, ref_field guess, ref_field b, lattask_solve_options options)
{
    options.use_guess = true;
    lattask_solve_report *reports = test_alloc((size_t)b.batch, sizeof *reports);
    lattask_field *x = upload(p.on, guess);
    REQUIRE_OK(lattask_staggered_solve(p.links, MASS, x, upload(p.on, b), &options, reports));
    return (solution){download(x, b.batch), reports};
}

static void a_guess_saves_iterations(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 17), noise = ref_noise(p.on.dims, 1, 18);
    const ref_field exact = ref_solve(p.host_links, MASS, b);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
        test_context("precision %d", precision);
        const lattask_solve_options options = solve_options(precision, 1e-12);
        const solution right = solve_from(p, exact, b, options), bad = solve_from(p, noise, b, options),
                       near = solve_from(p, ref_combine(1, exact, 1e-9, noise), b, options);
        CHECK(right.reports->converged && right.reports->iterations == 0);
        CHECK_FIELDS_SAME(right.x, exact);
        CHECK(near.reports->converged && bad.reports->converged);
        CHECK(near.reports->iterations < checked_solve(p, MASS, b, options, true).reports->iterations / 2);
        CHECK_FIELDS_CLOSE(near.x, exact, 1e-10);
        CHECK_FIELDS_CLOSE(bad.x, exact, 1e-10);
        check_zero_member(solve_from(p, noise, ref_zero(p.on.dims, 1), options), 0);
    }
}

static void a_nan_in_the_guess_never_passes_for_a_solution(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 19), guess = ref_copy(b);
    guess.values[100] = NAN;
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    check_zero_member(solve_from(p, guess, ref_zero(p.on.dims, 1), options), 0);
    options.use_guess = true;
    lattask_solve_report report;
    CHECK_FAILS(
        lattask_staggered_solve(p.links, MASS, upload(p.on, guess), upload(p.on, b), &options, &report),
        LATTASK_ERROR_NUMERIC, "guess is not finite");
}

/* A target just below what rounding allows must end a round, not use up the iterations. */
static void mixed_precision_gives_way_at_its_floor(void)
{
    const problem p = make_problem((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_NAIVE);
    const ref_field b = ref_point_source(p.on.dims, 3, (ref_site){{0, 0, 0, 1}});
    for (int digits = 20; digits <= 32; digits++)
        for (lattask_precision precision = LATTASK_SINGLE; precision <= LATTASK_HALF; precision++) {
            const lattask_solve_options options = solve_options(precision, pow(10, -digits / 2.0));
            test_context("tolerance %g, precision %d", options.tolerance, precision);
            const solution found = solve(p.on, p.links, 1e-4, b, &options);
            for (int k = 0; k < b.batch; k++)
                CHECK(found.reports[k].iterations < 2000 &&
                      found.reports[k].true_residual < fmax(options.tolerance, 1e-15));
        }
}

/* The largest |difference| / |x| of a time slice. */
static double worst_slice(ref_field difference, ref_field x)
{
    const double *errors = ref_slice_norms2(difference), *norms = ref_slice_norms2(x);
    double worst = 0;
    for (int t = 0; t < x.dims[3]; t++)
        worst = fmax(worst, norms[t] > 0 ? sqrt(errors[t] / norms[t]) : 1);
    return worst;
}

static ref_field residual_of(problem p, double mass, ref_field x, ref_field b)
{
    return ref_combine(1, b, -1, ref_dirac(p.host_links, mass, x));
}

static double relative_residual(ref_field r, ref_field x)
{
    double sum = 0;
    for (size_t site = 0; site < x.volume; site++) {
        double r2 = 0, x2 = 0;
        for (size_t i = 6 * site; i < 6 * site + 6; i++) {
            r2 += r.values[i] * r.values[i];
            x2 += x.values[i] * x.values[i];
        }
        sum += x2 > 0 ? r2 / x2 : 1;
    }
    return sqrt(sum / (double)x.volume);
}

static void a_heavy_quark_is_right_on_every_time_slice(void)
{
    static const int dims[4] = {4, 4, 4, 48};
    const double mass = 0.8, relative_tolerance = 1e-9;
    const problem p = make_problem(dims, 1, 2, LATTASK_HISQ);
    for (int x = 0; x < 2; x++) {
        const ref_field b = ref_point_source(dims, 1, (ref_site){{x, 0, 0, 0}});
        const ref_field expected = ref_solve_to(p.host_links, mass, b, 1e-40);
        CHECK_CLOSE(worst_slice(residual_of(p, mass, expected, b), expected), 0, 1e-3 * relative_tolerance);
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            test_context("source at x = %d, precision %d", x, precision);
            lattask_solve_options options = solve_options(precision, 1e-8);
            const solution plain = checked_solve(p, mass, b, options, true);
            CHECK(worst_slice(ref_combine(1, plain.x, -1, expected), expected) > 1e-3);
            CHECK_CLOSE(plain.reports->relative_residual /
                            relative_residual(residual_of(p, mass, plain.x, b), plain.x),
                        1, 1e-9);

            options.relative_tolerance = relative_tolerance;
            const solution found = checked_solve(p, mass, b, options, true);
            CHECK(found.reports->relative_residual <= relative_tolerance);
            /* The average over 48 slices can hide a factor of 7 on one. */
            CHECK_CLOSE(worst_slice(ref_combine(1, found.x, -1, expected), expected), 0,
                        7 * relative_tolerance);
        }
    }
}

static void an_unreachable_relative_tolerance_is_given_up(void)
{
    const problem p = small_problem();
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.relative_tolerance = 1e-30;
    const lattask_solve_report report =
        *solve(p.on, p.links, 1, ref_noise(p.on.dims, 1, 20), &options).reports;
    CHECK(!report.converged && report.true_residual < 1e-14 && report.relative_residual < 1e-13);
    CHECK(report.iterations < options.max_iterations / 10);
}

static void a_tiny_mass_in_half_precision_converges_or_says_so(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 21);
    const double masses[] = {1e-4, 1e-8, 1e-12};
    for (size_t i = 0; i < COUNT_OF(masses); i++) {
        test_context("mass %g", masses[i]);
        lattask_solve_options options = solve_options(LATTASK_HALF, 1e-10);
        options.max_iterations = 5000;
        const solution found = solve(p.on, p.links, masses[i], b, &options);
        const double residual = ref_residual(p.host_links, masses[i], found.x, b);
        CHECK_CLOSE(found.reports->true_residual, residual, 1e-12 * (1 + residual));
        CHECK(found.reports->converged == (residual <= options.tolerance));
    }
}

/* Periodic unit links have exact zero modes, so x is of order 1 / mass. */
static void zero_modes_do_not_stop_a_tiny_mass(void)
{
    static const int dims[4] = {4, 4, 4, 4};
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        lattask_staggered_options periodic = action_options(action);
        periodic.time_boundary = LATTASK_PERIODIC;
        problem p = {.on = make_setting(dims, 1, 1, LATTASK_DOUBLE)};
        p.links = make_links(make_gauge(p.on), periodic);
        p.host_links = download_links(p.on, p.links);
        for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_HALF; precision++) {
            test_context("action %d, precision %d", action, precision);
            checked_solve(p, 3e-4, ref_point_source(dims, 3, (ref_site){{0}}),
                          solve_options(precision, 1e-10), true);
            checked_solve(p, 3e-4, ref_noise(dims, 1, 22), solve_options(precision, 1e-10), true);
        }
    }
}

static void a_source_too_small_to_square_is_refused(void)
{
    const problem p = small_problem();
    const ref_field noise = ref_noise(p.on.dims, 1, 23);
    checked_solve(p, MASS, ref_combine(1e-120, noise, 0, noise), solve_options(LATTASK_SINGLE, 1e-10), true);
    const double scales[] = {1e-125, 1e-200, 1e-320};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        lattask_field *x = upload(p.on, noise), *b = upload(p.on, ref_combine(scales[i], noise, 0, noise));
        lattask_solve_report report;
        CHECK_FAILS(lattask_staggered_solve(p.links, MASS, x, b, NULL, &report), LATTASK_ERROR_NUMERIC,
                    "below 1e-120");
        CHECK_FIELDS_SAME(download(x, 1), noise);
    }
}

static void record_progress(void *context, int iterations, double residual)
{
    int *latest = context;
    CHECK(iterations >= *latest && residual >= 0);
    *latest = iterations;
}

static void progress_is_told_and_changes_nothing(void)
{
    const problem p = small_problem();
    const ref_field b = ref_noise(p.on.dims, 1, 16);
    int latest = 0;
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.progress = record_progress;
    options.progress_context = &latest;
    CHECK_FIELDS_SAME(solve(p.on, p.links, MASS, b, &options).x, solve(p.on, p.links, MASS, b, NULL).x);
    CHECK(latest > 0);
}

static void a_fixed_number_of_iterations_solves_the_normal_equation(void)
{
    const problem p = small_problem();
    const ref_field b = restricted(ref_noise(p.on.dims, 1, 24), LATTASK_EVEN);
    lattask_field *y = make_vector(p.on, LATTASK_EVEN, 1);
    REQUIRE_OK(lattask_staggered_iterate(p.links, 1, y, upload_parity(p.on, b, LATTASK_EVEN), 60));
    const ref_field image = ref_dirac(p.host_links, 1, ref_dirac(p.host_links, -1, download(y, 1)));
    CHECK_FIELDS_CLOSE(ref_combine(-1, image, 0, image), b, 1e-12);
}

TEST_SUITE(TEST(a_fixed_number_of_iterations_solves_the_normal_equation), TEST(solutions_match_the_reference),
           TEST(light_and_heavy_masses_converge_in_every_precision),
           TEST(the_scale_of_the_source_does_not_matter), TEST(a_source_may_have_one_parity),
           TEST(a_zero_source_has_a_zero_solution), TEST(a_member_does_not_depend_on_its_companions),
           TEST(an_unreachable_tolerance_is_given_up), TEST(too_few_iterations_are_reported),
           TEST(a_nan_in_the_source_never_converges), TEST(new_links_leave_nothing_of_the_old),
           TEST(a_guess_saves_iterations), TEST(mixed_precision_gives_way_at_its_floor),
           TEST(a_nan_in_the_guess_never_passes_for_a_solution),
           TEST(a_heavy_quark_is_right_on_every_time_slice),
           TEST(an_unreachable_relative_tolerance_is_given_up),
           TEST(a_tiny_mass_in_half_precision_converges_or_says_so), TEST(zero_modes_do_not_stop_a_tiny_mass),
           TEST(a_source_too_small_to_square_is_refused), TEST(progress_is_told_and_changes_nothing))
