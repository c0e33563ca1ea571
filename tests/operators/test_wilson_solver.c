/* The solvers for Wilson quarks: their answers, the free propagator, and what happens where they cannot go
 * on. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>
#include <string.h>

static const int DIMS[4] = {4, 4, 4, 6};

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

TEST_SUITE(TEST(every_method_meets_the_tolerance_member_by_member),
           TEST(the_free_propagator_follows_its_formula), TEST(cg_takes_over_past_the_critical_kappa),
           TEST(a_singular_operator_ends_unconverged), TEST(a_guess_and_a_relative_tolerance_are_heeded))
