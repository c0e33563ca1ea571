/* The solvers for Wilson quarks: their answers, the free propagator, and what happens where they cannot go
 * on. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

static const int DIMS[4] = {4, 4, 4, 6};

/* Wilson's action, and a clover one. */
static const double CSW[] = {0, 1.2};

static solution solved(setting on, lattask_wilson *wilson, ref_field b, lattask_solve_options options)
{
    lattask_field *x = upload_spinors(on, ref_noise(on.dims, b.batch, 99), LATTASK_BOTH);
    lattask_solve_report *reports = test_alloc((size_t)b.batch / 4, sizeof *reports);
    REQUIRE_OK(lattask_wilson_solve(wilson, x, upload_spinors(on, b, LATTASK_BOTH), &options, reports));
    return (solution){download(x, b.batch), reports};
}

static lattask_solve_options method(lattask_solver solver, lattask_precision precision)
{
    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = solver;
    options.precision = precision;
    test_context("solver %d, precision %d", solver, precision);
    return options;
}

static ref_field spinor_of(ref_field batch, int member)
{
    const ref_field one = ref_zero(batch.dims, 4);
    for (size_t i = 0; i < batch.volume; i++)
        memcpy(ref_colours(one, i, 0), ref_colours(batch, i, 4 * member), 12 * sizeof(double complex));
    return one;
}

static double residual(ref_field gauge, lattask_wilson_options options, ref_field x, ref_field b)
{
    return sqrt(ref_norm2(ref_combine(1, b, -1, ref_wilson(gauge, options, x))) / ref_norm2(b));
}

/* The members are tiny noise, a point, and zero. */
static void every_method_meets_the_tolerance_member_by_member(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const lattask_wilson_options options = wilson_options(0.12, 1.2);
    const ref_field gauge = ref_random_gauge(DIMS, 1, 0.4), b = ref_noise(DIMS, 12, 2);
    for (size_t i = 0; i < b.count; i++)
        b.values[i] *= i % 72 < 24 ? 1e-60 : 0;
    ref_colours(b, 1, 6)[1] = 1;
    lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
    for (int k = 0; k < 9; k++) {
        const lattask_solve_options solver = method((lattask_solver)(k / 3), (lattask_precision)(k % 3));
        const solution found = solved(on, wilson, b, solver);
        for (int member = 0; member < 2; member++) {
            const lattask_solve_report report = found.reports[member];
            CHECK(report.converged && !report.fell_back && report.true_residual <= solver.tolerance);
            CHECK_THAT(report.iterations < (solver.solver == LATTASK_BICGSTAB ? 40 : 90), "%d iterations",
                       report.iterations);
            CHECK_CLOSE(residual(gauge, options, spinor_of(found.x, member), spinor_of(b, member)),
                        report.true_residual, 1e-15);
        }
        CHECK(found.reports[2].converged && found.reports[2].iterations == 0 &&
              ref_norm2(spinor_of(found.x, 2)) == 0);
        CHECK_FIELDS_SAME(solved(on, wilson, spinor_of(b, 1), solver).x, spinor_of(found.x, 1));
    }
}

/* The sum over p of exp(i p x) (w - i s.gamma) / (w^2 + s^2) / V, with w = 1 - 2 kappa sum cos p and s = 2
 * kappa sin p. */
static ref_spin free_propagator(lattask_wilson_options options, ref_site x)
{
    const size_t volume = ref_zero(DIMS, 1).volume;
    double complex scalar = 0, vector[4] = {0};
    for (size_t k = 0; k < volume; k++) {
        double w = 1, s[4], s2 = 0, phase = 0;
        for (int mu = 0; mu < 4; mu++) {
            const double shift = mu == 3 && options.time_boundary == LATTASK_ANTIPERIODIC ? 0.5 : 0;
            const double p = 2 * M_PI * (ref_site_at(DIMS, k).x[mu] + shift) / DIMS[mu];
            w -= 2 * options.kappa * cos(p);
            s[mu] = 2 * options.kappa * sin(p);
            s2 += s[mu] * s[mu];
            phase += p * x.x[mu];
        }
        const double complex weight = cexp(I * phase) / (w * w + s2) / (double)volume;
        scalar += weight * w;
        for (int mu = 0; mu < 4; mu++)
            vector[mu] -= I * weight * s[mu];
    }
    ref_spin sum = {0};
    for (int mu = -1; mu < 4; mu++) {
        const ref_spin g = ref_gamma(mu < 0 ? 0 : 1 << mu);
        for (int k = 0; k < 16; k++)
            sum.at[k / 4][k % 4] += (mu < 0 ? scalar : vector[mu]) * g.at[k / 4][k % 4];
    }
    return sum;
}

static void the_free_propagator_follows_its_formula(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    const ref_field b = ref_zero(DIMS, 48), expected = ref_zero(DIMS, 48);
    for (int k = 0; k < 12; k++)
        ref_colours(b, 0, 4 * k + k / 3)[k % 3] = 1;
    for (lattask_boundary boundary = LATTASK_ANTIPERIODIC; boundary <= LATTASK_PERIODIC; boundary++) {
        lattask_wilson_options options = wilson_options(0.115, boundary);
        options.time_boundary = boundary;
        for (size_t i = 0; i < b.volume; i++) {
            const ref_spin s = free_propagator(options, ref_site_at(DIMS, i));
            for (int k = 0; k < 48; k++)
                ref_colours(expected, i, k)[k / 4 % 3] = s.at[k % 4][k / 12];
        }
        lattask_solve_options solver = method(LATTASK_BICGSTAB, LATTASK_SINGLE);
        solver.tolerance = 1e-13;
        CHECK_FIELDS_CLOSE(solved(on, make_wilson(make_gauge(on), options), b, solver).x, expected, 1e-12);
    }
}

static void cg_takes_over_past_the_critical_kappa(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    lattask_wilson_options options = wilson_options(0.25, 0);
    options.time_boundary = LATTASK_PERIODIC;
    const ref_field gauge = ref_random_gauge(on.dims, 3, 0.15), b = ref_noise(on.dims, 4, 4);
    lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
    for (lattask_solver solver = LATTASK_BICGSTAB; solver <= LATTASK_GCR; solver++) {
        const solution found = solved(on, wilson, b, method(solver, LATTASK_SINGLE));
        CHECK(found.reports->converged && found.reports->fell_back);
        CHECK(residual(gauge, options, found.x, b) <= 1e-10);
    }
}

/* On unit links at kappa = 1/8, a constant field is a zero mode. */
static void a_singular_operator_ends_unconverged(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_wilson_options options = wilson_options(0.125, 0);
    options.time_boundary = LATTASK_PERIODIC;
    lattask_wilson *wilson = make_wilson(make_gauge(on), options);
    for (lattask_solver solver = LATTASK_BICGSTAB; solver <= LATTASK_CG; solver++) {
        const solution found = solved(on, wilson, ref_noise(DIMS, 4, 5), method(solver, LATTASK_SINGLE));
        const lattask_solve_report report = *found.reports;
        CHECK_THAT(!report.converged && report.iterations < 2000, "%d iterations", report.iterations);
        CHECK_THAT(report.true_residual > 1e-3 && report.true_residual <= 1, "%g", report.true_residual);
        lattask_solve_options limited = method(solver, LATTASK_SINGLE);
        limited.max_iterations = 10;
        CHECK(solved(on, wilson, ref_noise(DIMS, 4, 5), limited).reports->iterations <=
              limited.max_iterations);
    }
}

static void a_guess_and_a_relative_tolerance_are_heeded(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 24}, 1, 2, LATTASK_DOUBLE);
    lattask_wilson *wilson =
        make_wilson(upload(on, ref_random_gauge(on.dims, 6, 0.4)), wilson_options(0.03, 1));
    lattask_field *x = make_spinor(on, LATTASK_BOTH, 1), *b = make_spinor(on, LATTASK_BOTH, 1);
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    lattask_solve_report report;
    REQUIRE_OK(lattask_point_source(b, (const int[4]){0}));
    REQUIRE_OK(lattask_wilson_solve(wilson, x, b, &solver, &report));
    CHECK(report.converged && report.relative_residual > 1e-3);
    solver.use_guess = true;
    REQUIRE_OK(lattask_wilson_solve(wilson, x, b, &solver, &report));
    CHECK(report.converged && report.iterations == 0);
    solver.relative_tolerance = 1e-8;
    REQUIRE_OK(lattask_wilson_solve(wilson, x, b, &solver, &report));
    CHECK(report.converged && !report.fell_back && report.relative_residual <= 1e-8);
}

typedef struct trial {
    setting on;
    ref_field gauge;
    lattask_wilson_options action;
    lattask_wilson *wilson;
    lattask_solve_options solver;
} trial;

/* For both actions, with every solver in every precision. */
static void try_every_method(void (*check)(trial))
{
    static const int dims[4] = {4, 4, 4, 4};
    trial t = {make_setting(dims, 1, 1, LATTASK_DOUBLE), .gauge = ref_random_gauge(dims, 7, 0.4)};
    for (size_t i = 0; i < COUNT_OF(CSW); i++) {
        t.action = wilson_options(0.1, CSW[i]);
        t.wilson = make_wilson(upload(t.on, t.gauge), t.action);
        for (int k = 0; k < 9; k++) {
            const size_t mark = defer_mark();
            t.solver = method((lattask_solver)(k / 3), (lattask_precision)(k % 3));
            test_context("c_sw %g, solver %d, precision %d", CSW[i], k / 3, k % 3);
            check(t);
            release_to(mark);
        }
    }
}

static bool is_zero_member(solution found, int member)
{
    const lattask_solve_report report = found.reports[member];
    return report.converged && report.iterations == 0 && report.true_residual == 0 &&
           ref_norm2(spinor_of(found.x, member)) == 0;
}

/* The members are noise on the even sites, zero, and noise on the odd sites. */
static void check_zeros(trial t)
{
    CHECK(is_zero_member(solved(t.on, t.wilson, ref_zero(t.on.dims, 4), t.solver), 0));
    const ref_field b = ref_noise(t.on.dims, 12, 8);
    for (size_t i = 0; i < b.count; i++)
        b.values[i] *= (int)(i % 72 / 24) == 2 * ref_parity(ref_site_at(b.dims, i / 72));
    const solution found = solved(t.on, t.wilson, b, t.solver);
    CHECK(is_zero_member(found, 1));
    for (int member = 0; member < 3; member += 2) {
        CHECK(found.reports[member].converged);
        CHECK(residual(t.gauge, t.action, spinor_of(found.x, member), spinor_of(b, member)) <=
              t.solver.tolerance);
    }
    CHECK_FIELDS_SAME(solved(t.on, t.wilson, spinor_of(b, 2), t.solver).x, spinor_of(found.x, 2));
}

static void a_source_may_be_zero_in_whole_or_in_part(void)
{
    try_every_method(check_zeros);
}

static void check_stalls(trial t)
{
    const ref_field b = ref_noise(t.on.dims, 4, 9);
    t.solver.tolerance = 1e-30;
    solution found = solved(t.on, t.wilson, b, t.solver);
    CHECK_THAT(!found.reports->converged && found.reports->iterations < 500, "%d iterations",
               found.reports->iterations);
    CHECK(found.reports->true_residual > 1e-17 && found.reports->true_residual < 1e-15);
    CHECK_CLOSE(residual(t.gauge, t.action, found.x, b), 0, 1e-15);

    t.solver.tolerance = 1e-10;
    t.solver.max_iterations = 2;
    found = solved(t.on, t.wilson, b, t.solver);
    CHECK(!found.reports->converged && found.reports->iterations == 2);
    CHECK_CLOSE(found.reports->true_residual, residual(t.gauge, t.action, found.x, b), 1e-15);
}

static void a_solve_that_falls_short_gives_its_true_residual(void)
{
    try_every_method(check_stalls);
}

static void check_nans(trial t)
{
    const ref_field sound = ref_noise(t.on.dims, 8, 10), spoiled = ref_copy(sound), gauge = ref_copy(t.gauge);
    *ref_colours(spoiled, 9, 5) = NAN;
    gauge.links[1][2].at[0][1] = NAN;
    lattask_field *x = upload_spinors(t.on, sound, LATTASK_BOTH),
                  *b = upload_spinors(t.on, sound, LATTASK_BOTH),
                  *bad = upload_spinors(t.on, spoiled, LATTASK_BOTH);
    lattask_solve_report reports[2];
    CHECK_FAILS(lattask_wilson_solve(t.wilson, x, bad, &t.solver, reports), LATTASK_ERROR_NUMERIC,
                "member 1 of the source is not finite");
    CHECK_FAILS(lattask_wilson_solve(make_wilson(upload(t.on, gauge), t.action), x, b, &t.solver, reports),
                LATTASK_ERROR_NUMERIC, "(1, 0, 0, 0)");
    t.solver.use_guess = true;
    CHECK_FAILS(lattask_wilson_solve(t.wilson, bad, b, &t.solver, reports), LATTASK_ERROR_NUMERIC,
                "member 1 of the guess is not finite");
}

static void a_nan_in_source_guess_or_links_is_an_error(void)
{
    try_every_method(check_nans);
}

/* A narrow copy of the wrong links would still converge by refinement, but not to these bits. */
static void check_change_of_links(trial t)
{
    const ref_field b = ref_noise(t.on.dims, 4, 11), expected = solved(t.on, t.wilson, b, t.solver).x;
    lattask_field *gauge = upload(t.on, t.gauge);
    lattask_wilson *used = make_wilson(gauge, t.action), *unused = make_wilson(gauge, t.action);
    CHECK_FIELDS_SAME(solved(t.on, used, b, t.solver).x, expected);
    REQUIRE_OK(lattask_overrelax(gauge));
    CHECK_FIELDS_SAME(solved(t.on, unused, b, t.solver).x, expected);

    const ref_field changed = download(gauge, 0),
                    x = solved(t.on, make_wilson(gauge, t.action), b, t.solver).x;
    CHECK(residual(changed, t.action, x, b) <= t.solver.tolerance);
    CHECK_FIELDS_SAME(x, solved(t.on, make_wilson(upload(t.on, changed), t.action), b, t.solver).x);
}

static void each_operator_has_the_links_that_it_was_made_from(void)
{
    try_every_method(check_change_of_links);
}

/* The largest |x - expected| / |expected| of a time slice. */
static double worst_slice(ref_field x, ref_field expected)
{
    const double *errors = ref_slice_norms2(ref_combine(1, x, -1, expected)),
                 *norms = ref_slice_norms2(expected);
    double worst = 0;
    for (int t = 0; t < x.dims[3]; t++)
        worst = fmax(worst, norms[t] > 0 ? sqrt(errors[t] / norms[t]) : 1);
    return worst;
}

/* The series in kappa, whose rounding errors fall with distance as the solution does. */
static ref_field hopping_expansion(ref_field gauge, lattask_wilson_options options, ref_field b, int order)
{
    ref_field sum = b, term = b;
    for (int k = 0; k < order; k++) {
        term = ref_combine(1, term, -1, ref_wilson(gauge, options, term));
        sum = ref_combine(1, sum, 1, term);
    }
    return sum;
}

static void a_heavy_quark_is_right_on_every_time_slice(void)
{
    static const int dims[4] = {4, 4, 4, 16};
    const double relative_tolerance = 1e-9;
    const setting on = make_setting(dims, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(dims, 12, 0.4), b = ref_zero(dims, 8);
    *ref_colours(b, 0, 0) = *ref_colours(b, 1, 4) = 1; /* on an even site, and on an odd one */
    for (size_t i = 0; i < COUNT_OF(CSW); i++) {
        const lattask_wilson_options options = wilson_options(0.005, CSW[i]);
        const ref_field expected = hopping_expansion(gauge, options, b, 18);
        lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
        CHECK(worst_slice(solved(on, wilson, b, method(LATTASK_BICGSTAB, LATTASK_DOUBLE)).x, expected) >
              1e-3);
        for (int k = 0; k < 3; k++) {
            lattask_solve_options solver =
                method((lattask_solver)k, (lattask_precision)(((size_t)k + i) % 3));
            solver.relative_tolerance = relative_tolerance;
            const solution found = solved(on, wilson, b, solver);
            for (int member = 0; member < 2; member++) {
                CHECK(found.reports[member].converged);
                /* The average over 16 slices can hide a factor of 4 on one. */
                CHECK_CLOSE(worst_slice(spinor_of(found.x, member), spinor_of(expected, member)), 0,
                            4 * relative_tolerance);
            }
        }
    }
}

/* Past the critical kappa, restarted GCR neither converges nor breaks down. */
static void cg_takes_over_after_400_iterations_without_progress(void)
{
    enum { PATIENCE = 400 };
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(on.dims, 3, 0.15), b = ref_noise(on.dims, 4, 4);
    for (size_t i = 0; i < COUNT_OF(CSW); i++) {
        lattask_wilson_options options = wilson_options(0.25, CSW[i]);
        options.time_boundary = LATTASK_PERIODIC;
        lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
        lattask_solve_options solver = method(LATTASK_GCR, LATTASK_DOUBLE);
        for (int limit = PATIENCE; limit <= 2 * PATIENCE; limit += PATIENCE) {
            solver.max_iterations = limit;
            const lattask_solve_report report = *solved(on, wilson, b, solver).reports;
            CHECK_THAT(report.fell_back == (limit > PATIENCE), "c_sw %g, limit %d", CSW[i], limit);
            CHECK(report.fell_back || (report.iterations == PATIENCE && report.true_residual > 0.1));
        }
    }
}

/* On unit links the lowest eigenvalue is 1 - 8 kappa, here far below one step of 16 bits. */
static void a_tiny_mass_in_half_precision_converges(void)
{
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    const ref_field gauge = ref_transformed(ref_random_gauge(on.dims, 0, 0), 13),
                    b = ref_noise(on.dims, 4, 14);
    for (size_t i = 0; i < COUNT_OF(CSW); i++) {
        lattask_wilson_options options = wilson_options((1 - 1e-6) / 8, CSW[i]);
        options.time_boundary = LATTASK_PERIODIC;
        lattask_wilson *wilson = make_wilson(upload(on, gauge), options);
        for (lattask_solver solver = LATTASK_BICGSTAB; solver <= LATTASK_CG; solver++) {
            lattask_solve_options limited = method(solver, LATTASK_HALF);
            limited.max_iterations = 3000;
            const solution found = solved(on, wilson, b, limited);
            const double true_residual = residual(gauge, options, found.x, b);
            CHECK(found.reports->converged == (true_residual <= limited.tolerance));
            CHECK(found.reports->converged);
            CHECK_CLOSE(found.reports->true_residual, true_residual, 1e-11);
        }
    }
}

TEST_SUITE(
    TEST(every_method_meets_the_tolerance_member_by_member), TEST(the_free_propagator_follows_its_formula),
    TEST(cg_takes_over_past_the_critical_kappa), TEST(a_singular_operator_ends_unconverged),
    TEST(a_guess_and_a_relative_tolerance_are_heeded), TEST(a_source_may_be_zero_in_whole_or_in_part),
    TEST(a_solve_that_falls_short_gives_its_true_residual), TEST(a_nan_in_source_guess_or_links_is_an_error),
    TEST(each_operator_has_the_links_that_it_was_made_from), TEST(a_heavy_quark_is_right_on_every_time_slice),
    TEST(cg_takes_over_after_400_iterations_without_progress), TEST(a_tiny_mass_in_half_precision_converges))
