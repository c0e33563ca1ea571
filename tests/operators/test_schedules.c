/* Many steps of smearing and flow: their order, their limit, and what they do to an instanton. */
#include "tests/reference/smooth.h"
#include "tests/support/fixtures.h"

#include <math.h>

static const int DIMS[4] = {4, 4, 4, 6};

static double distance(ref_field a, ref_field b)
{
    return sqrt(ref_norm2(ref_combine(1, a, -1, b)) / (4 * (double)a.volume));
}

static ref_field flowed(setting on, ref_field host, lattask_flow_action action, double time, int steps)
{
    lattask_field *gauge = upload(on, host);
    REQUIRE_OK(lattask_flow(make_smoother(gauge), action, time / steps, steps));
    return download(gauge, 0);
}

static void the_flow_converges_at_third_order(void)
{
    const setting on = make_setting(DIMS, 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(DIMS, 1, 0.4);
    for (lattask_flow_action action = LATTASK_WILSON_FLOW; action <= LATTASK_SYMANZIK_FLOW; action++) {
        const ref_field coarse = flowed(on, gauge, action, 0.04, 4),
                        middle = flowed(on, gauge, action, 0.04, 8),
                        fine = flowed(on, gauge, action, 0.04, 16);
        CHECK_CLOSE(log2(distance(coarse, middle) / distance(middle, fine)), 3, 0.1);
    }
}

static void adaptive_steps_meet_their_tolerance_and_grow(void)
{
    const setting on = make_setting(DIMS, 2, 1, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 2, 0.4);
    const double tolerance = 1e-3;
    lattask_field *gauge = upload(on, host);
    lattask_smoother *smoother = make_smoother(gauge);
    double dt = 1, first = 0, taken = 0;
    REQUIRE_OK(lattask_flow_adaptive(smoother, LATTASK_WILSON_FLOW, tolerance, &dt, &first));
    CHECK(first > 0.01 && first < 0.1);
    CHECK_FIELDS_SAME(download(gauge, 0), flowed(on, host, LATTASK_WILSON_FLOW, first, 1));

    double time = first;
    for (int step = 0; step < 18; step++) {
        REQUIRE_OK(lattask_flow_adaptive(smoother, LATTASK_WILSON_FLOW, tolerance, &dt, &taken));
        time += taken;
    }
    CHECK(taken > 2 * first);
    CHECK_FIELDS_CLOSE(download(gauge, 0), flowed(on, host, LATTASK_WILSON_FLOW, time, 60), tolerance);
}

/* Nothing waits until all is submitted. */
static void a_schedule_mixes_methods_and_measurements(void)
{
    enum { STAGES = 5 };
    const ref_field host = ref_random_gauge(DIMS, 3, 0.4);
    lattask_smear_options stages[STAGES] = {
        LATTASK_SMEAR_OPTIONS(LATTASK_HYP), LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED),
        LATTASK_SMEAR_OPTIONS(LATTASK_HYP), LATTASK_SMEAR_OPTIONS(LATTASK_APE),
        LATTASK_SMEAR_OPTIONS(LATTASK_STOUT)};
    stages[2].dims = 3;
    const setting on = make_setting(DIMS, 2, 3, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, host), *copies[STAGES];
    lattask_smoother *smoother = make_smoother(gauge);
    lattask_result *results[STAGES];
    for (int stage = 0; stage < STAGES; stage++) {
        REQUIRE_OK(lattask_smear(smoother, &stages[stage], 1));
        REQUIRE_OK(lattask_flow(smoother, LATTASK_WILSON_FLOW, 0.01, stage % 3));
        REQUIRE_OK(lattask_topology(gauge, results[stage] = make_result(on)));
        REQUIRE_OK(lattask_field_copy(copies[stage] = make_gauge(on), gauge));
    }

    ref_field expected = host;
    for (int stage = 0; stage < STAGES; stage++) {
        expected = ref_smear(expected, stages[stage]);
        for (int step = 0; step < stage % 3; step++)
            expected = ref_flow(expected, LATTASK_WILSON_FLOW, 0.01);
        CHECK_FIELDS_CLOSE(download(copies[stage], 0), expected, 64 * on.epsilon);
        CHECK_SAME_BITS(wait_for(results[stage], 2), measure(on, lattask_topology, copies[stage], 2), 2);
    }
}

static double charge_after(setting on, ref_field host, lattask_smearing method, int steps)
{
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(method);
    lattask_field *gauge = upload(on, host);
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_smear(make_smoother(gauge), &options, steps));
    REQUIRE_OK(lattask_topology_by_slice(gauge, LATTASK_FIVE_LOOP, result));
    return wait_for(result, 2 + 2 * (size_t)on.dims[3])[1];
}

/* Both smooth for the same time, 4.8. Stout shrinks the instanton until it falls through the lattice. */
static void overimproved_stout_keeps_an_instanton_that_stout_shrinks(void)
{
    const setting on = make_setting((const int[]){8, 8, 8, 8}, 1, 2, LATTASK_SINGLE);
    const ref_field instanton = ref_instanton(on.dims, 2.1);
    CHECK_CLOSE(charge_after(on, instanton, LATTASK_STOUT, 0), -1, 0.02);
    CHECK_CLOSE(charge_after(on, instanton, LATTASK_OVERIMPROVED, 80), -1, 0.05);
    CHECK_CLOSE(charge_after(on, instanton, LATTASK_STOUT, 48), 0, 0.3);
}

/* Adds to the x links a faint wave that alternates along so many of the other axes. */
static ref_field short_wave(int axes)
{
    const ref_field gauge = ref_random_gauge((const int[]){4, 4, 4, 4}, 0, 0);
    for (size_t i = 0; i < gauge.volume; i++) {
        const ref_site site = ref_site_at(gauge.dims, i);
        const double complex phase =
            cexp(I * ((site.x[0] + site.x[1] + (axes > 2) * site.x[2] + (axes > 3) * site.x[3]) % 2 ? 1e-5
                                                                                                    : -1e-5));
        gauge.links[i][0] = ref_diagonal(phase, conj(phase), 1);
    }
    return gauge;
}

/* E_plaq goes as the square of a faint wave. */
static double amplitude(setting on, lattask_field *gauge)
{
    const double *planes = measure(on, lattask_plaquette, gauge, 2);
    return sqrt(2 - planes[0] - planes[1]);
}

static void growth_is_that_of_the_shortest_waves(void)
{
    const setting on = make_setting(short_wave(4).dims, 1, 1, LATTASK_DOUBLE);
    double growth = 0;
    for (int index = 0; index < 8; index++) {
        lattask_smear_options options = LATTASK_SMEAR_OPTIONS((lattask_smearing)(index % 4));
        options.dims = 4 - index / 4;
        test_context("method %d in %d dimensions", options.method, options.dims);
        REQUIRE_OK(lattask_smear_growth(&options, &growth));
        CHECK(growth < 1);

        options.rho = 0.3;
        options.alpha[0] = options.alpha[1] = 1;
        options.alpha[2] = 0.05;
        REQUIRE_OK(lattask_smear_growth(&options, &growth));
        double found = 0;
        for (int axes = 2; axes <= options.dims; axes++) {
            lattask_field *gauge = upload(on, short_wave(axes));
            const double before = amplitude(on, gauge);
            REQUIRE_OK(lattask_smear(make_smoother(gauge), &options, 1));
            found = fmax(found, amplitude(on, gauge) / before);
        }
        CHECK_CLOSE(growth, found, 1e-3);
    }
    for (lattask_flow_action action = LATTASK_WILSON_FLOW; action <= LATTASK_SYMANZIK_FLOW; action++) {
        lattask_field *gauge = upload(on, short_wave(4));
        const double before = amplitude(on, gauge);
        REQUIRE_OK(lattask_flow(make_smoother(gauge), action, 0.2, 1));
        REQUIRE_OK(lattask_flow_growth(action, 0.2, &growth));
        CHECK_CLOSE(growth, amplitude(on, gauge) / before, 1e-3);
    }
}

/* t^2 E = t / 10 + t^3 / 40 reaches 0.4 at t = 2, where t times its slope is 0.8. */
static void scales_are_exact_for_a_cubic(void)
{
    const double times[] = {0.1, 0.7, 1.2, 1.9, 2.3, 3};
    double energies[COUNT_OF(times)], t0 = 0, w0 = 0;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        energies[i] = 0.1 / times[i] + times[i] / 40;
    REQUIRE_OK(lattask_flow_scales(times, energies, COUNT_OF(times), 0.4, &t0, &w0));
    CHECK_CLOSE(t0, 2, 1e-14);
    REQUIRE_OK(lattask_flow_scales(times, energies, 5, 0.8, &t0, &w0));
    CHECK(isnan(t0));
    CHECK_CLOSE(w0, sqrt(2), 1e-14);
    for (size_t count = 0; count <= 3; count++) {
        REQUIRE_OK(lattask_flow_scales(times, energies, count, 0.4, &t0, &w0));
        CHECK(isnan(t0) && isnan(w0));
    }
    CHECK_FAILS(lattask_flow_scales((const double[]){0, 1, 1}, energies, 3, 0.3, &t0, &w0),
                LATTASK_ERROR_ARGUMENT, "time 2");
    CHECK_FAILS(lattask_flow_scales(times, (const double[]){1, NAN}, 2, 0.3, &t0, &w0),
                LATTASK_ERROR_ARGUMENT, "energy 1");
}

/* t^2 E = t / 10, but for an error of single precision in a last step of 4e-9. */
static void a_sliver_of_a_step_invents_no_scale(void)
{
    const double times[] = {1, 1.5, 2, 2.5, 2.5 + 4e-9};
    const double energies[] = {0.1, 0.1 / 1.5, 0.05, 0.04, 0.04 * (1 + 1e-7)};
    double t0 = 0, w0 = 0;
    REQUIRE_OK(lattask_flow_scales(times, energies, COUNT_OF(times), 0.3, &t0, &w0));
    CHECK(isnan(t0) && isnan(w0));
    REQUIRE_OK(lattask_flow_scales(times, energies, COUNT_OF(times), 0.24, &t0, &w0));
    CHECK_CLOSE(w0 * w0, 2.4, 1e-5);
}

static void single_precision_does_not_drift_from_su3(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_SINGLE);
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 5, 0.4));
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_smear(make_smoother(gauge), NULL, 200));
    REQUIRE_OK(lattask_su3_distance(gauge, 1, result));
    CHECK_CLOSE(*wait_for(result, 2), 0, 8 * on.epsilon);
}

static void adaptive_steps_take_links_that_are_off_by_more_than_the_tolerance(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on);
    REQUIRE_OK(
        lattask_field_copy(gauge, upload(in_precision(on, LATTASK_SINGLE), ref_random_gauge(DIMS, 5, 0.4))));
    double dt = 0.01, taken = 0;
    REQUIRE_OK(lattask_flow_adaptive(make_smoother(gauge), LATTASK_WILSON_FLOW, 1e-9, &dt, &taken));
    CHECK(taken > 1e-5);
}

/* Large exponents mix a rebuilt third row's errors into the other two. */
static void unstable_steps_stay_in_su3(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = upload(on, ref_random_gauge(DIMS, 5, 0.4));
    lattask_result *result = make_result(on);
    lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_STOUT);
    options.rho = 0.5;
    REQUIRE_OK(lattask_smear(make_smoother(gauge), &options, 100));
    REQUIRE_OK(lattask_su3_distance(gauge, 1, result));
    CHECK_CLOSE(*wait_for(result, 2), 0, 8 * on.epsilon);
}

static void bad_parameters_are_refused_by_name(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 4, 0.4);
    lattask_field *gauge = upload(on, host);
    lattask_smoother *smoother = make_smoother(gauge), *none = NULL;
    const size_t size = sizeof(lattask_smear_options);
    const struct {
        lattask_smear_options options;
        const char *message;
    } cases[] = {
        {{size, LATTASK_STOUT, 4, .rho = NAN}, "rho is nan"},
        {{size, LATTASK_STOUT, 4, .rho = -0.1}, "rho is -0.1"},
        {{size, LATTASK_STOUT, 2, .rho = 0.1}, "dims is 2"},
        {{size, LATTASK_OVERIMPROVED, 4, .epsilon = INFINITY}, "epsilon is inf"},
        {{size, LATTASK_APE, 4, .alpha = {1.5}}, "alpha[0] is 1.5"},
        {{size, LATTASK_HYP, 4, .alpha = {0, 0, NAN}}, "alpha[2] is nan"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_FAILS(lattask_smear(smoother, &cases[i].options, 1), LATTASK_ERROR_ARGUMENT, cases[i].message);
    double dt = 0.1, taken = 0;
    CHECK_FAILS(lattask_smear(smoother, NULL, -1), LATTASK_ERROR_ARGUMENT, "steps is -1");
    CHECK_FAILS(lattask_flow(smoother, LATTASK_WILSON_FLOW, NAN, 1), LATTASK_ERROR_ARGUMENT, "dt is nan");
    CHECK_FAILS(lattask_flow_adaptive(smoother, LATTASK_WILSON_FLOW, 0, &dt, &taken), LATTASK_ERROR_ARGUMENT,
                "tolerance is 0");
    CHECK_FAILS(lattask_smoother_create(make_vector(on, LATTASK_BOTH, 1), &none), LATTASK_ERROR_ARGUMENT,
                "gauge");
    CHECK_FIELDS_SAME(download(gauge, 0), host);

    host.links[5][2].at[1][1] = NAN;
    CHECK_FAILS(
        lattask_flow_adaptive(make_smoother(upload(on, host)), LATTASK_WILSON_FLOW, 1e-3, &dt, &taken),
        LATTASK_ERROR_NUMERIC, "no step");
}

TEST_SUITE(TEST(the_flow_converges_at_third_order), TEST(adaptive_steps_meet_their_tolerance_and_grow),
           TEST(a_schedule_mixes_methods_and_measurements),
           TEST(overimproved_stout_keeps_an_instanton_that_stout_shrinks),
           TEST(growth_is_that_of_the_shortest_waves), TEST(scales_are_exact_for_a_cubic),
           TEST(a_sliver_of_a_step_invents_no_scale), TEST(single_precision_does_not_drift_from_su3),
           TEST(adaptive_steps_take_links_that_are_off_by_more_than_the_tolerance),
           TEST(unstable_steps_stay_in_su3), TEST(bad_parameters_are_refused_by_name))
