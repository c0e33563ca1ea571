/* Plaquette, link trace, Polyakov loop and clover observables: the reference, and gauge invariance. */
#include "tests/reference/gauge.h"
#include "tests/support/fixtures.h"

#include <math.h>

static void check_against_reference(measurement *submit, void (*reference)(ref_field, double *), size_t count)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field gauge = ref_random_gauge(SHAPES[shape], shape, 0.4);
        double expected[2];
        reference(gauge, expected);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            const double *values = measure(on, submit, upload(on, gauge), count);
            for (size_t i = 0; i < count; i++)
                CHECK_CLOSE(values[i], expected[i], 16 * on.epsilon);
        }
    }
}

static void plaquette_matches_the_reference(void)
{
    check_against_reference(lattask_plaquette, ref_plaquette, 2);
}

static void link_trace_matches_the_reference(void)
{
    check_against_reference(lattask_link_trace, ref_link_trace, 1);
}

static void polyakov_loop_matches_the_reference(void)
{
    check_against_reference(lattask_polyakov_loop, ref_polyakov_loop, 2);
}

static void topology_matches_the_reference(void)
{
    check_against_reference(lattask_topology, ref_topology, 2);
}

static void slices_match_the_reference(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 9, 0.4);
    const size_t count = 2 + 2 * (size_t)gauge.dims[3];
    double *expected = test_alloc(count, sizeof *expected);
    for (lattask_field_strength strength = LATTASK_CLOVER_LEAF; strength <= LATTASK_FIVE_LOOP; strength++) {
        ref_topology_by_slice(gauge, strength == LATTASK_FIVE_LOOP, expected);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            lattask_result *result = make_result(on);
            REQUIRE_OK(lattask_topology_by_slice(upload(on, gauge), strength, result));
            const double *values = wait_for(result, count);
            for (size_t i = 0; i < count; i++)
                CHECK_CLOSE(values[i], expected[i], 64 * on.epsilon);
        }
    }
}

static void loops_are_gauge_invariant(void)
{
    measurement *const loops[] = {lattask_plaquette, lattask_polyakov_loop, lattask_topology};
    const ref_field gauge = ref_random_gauge(SHAPES[0], 1, 0.4), transformed = ref_transformed(gauge, 2);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
        lattask_field *before = upload(on, gauge), *after = upload(on, transformed);
        for (size_t i = 0; i < COUNT_OF(loops); i++) {
            const double *expected = measure(on, loops[i], before, 2),
                         *values = measure(on, loops[i], after, 2);
            CHECK_CLOSE(values[0], expected[0], 16 * on.epsilon);
            CHECK_CLOSE(values[1], expected[1], 16 * on.epsilon);
        }
        CHECK(fabs(*measure(on, lattask_link_trace, after, 1)) < 0.05);
    }
}

/* A copy from the host is one of which lattask knows nothing. */
static void check_plaquette_of_a_copy(setting on, lattask_field *gauge)
{
    const double *own = measure(on, lattask_plaquette, gauge, 2);
    const double *copied = measure(on, lattask_plaquette, upload(on, download(gauge, 0)), 2);
    CHECK(own[0] == copied[0] && own[1] == copied[1]);
}

/* Only kernels of one lane rebuild third rows, where the field's history allows it. */
static void the_plaquette_depends_on_the_links_alone(void)
{
    lattask_runtime_options options = test_runtime_options();
    options.simd = simd_is_built(LATTASK_SIMD_PORTABLE) ? LATTASK_SIMD_PORTABLE : LATTASK_SIMD_BEST;
    REQUIRE_OK(restart_test_runtime(&options));
    const setting on = make_setting((const int[]){4, 4, 4, 4}, 1, 1, LATTASK_DOUBLE);
    const setting narrow = in_precision(on, LATTASK_SINGLE);
    lattask_field *rounded = upload(narrow, ref_random_gauge(on.dims, 1, 0.4)), *gauge = make_gauge(on);
    lattask_smoother *smoother = make_smoother(gauge);
    REQUIRE_OK(lattask_reunitarize(rounded));
    check_plaquette_of_a_copy(narrow, rounded);

    for (lattask_smearing method = LATTASK_STOUT; method <= LATTASK_HYP; method++) {
        REQUIRE_OK(lattask_field_copy(gauge, rounded));
        check_plaquette_of_a_copy(on, gauge);
        lattask_smear_options smearing = LATTASK_SMEAR_OPTIONS(method);
        for (smearing.dims = 3; smearing.dims <= 4; smearing.dims++) {
            REQUIRE_OK(lattask_smear(smoother, &smearing, 1));
            check_plaquette_of_a_copy(on, gauge);
        }
    }
    REQUIRE_OK(lattask_flow(smoother, LATTASK_WILSON_FLOW, 0.02, 1));
    check_plaquette_of_a_copy(on, gauge);
    REQUIRE_OK(lattask_heat_bath(gauge, 6, 1, 0));
    check_plaquette_of_a_copy(on, gauge);
    REQUIRE_OK(lattask_staggered_extract(make_links(gauge, action_options(LATTASK_ASQTAD)), gauge, NULL));
    check_plaquette_of_a_copy(on, gauge);
}

/* A GPU folds planes, and slices, 32 at a time. */
static void sums_cover_long_extents(void)
{
    const ref_field gauge = ref_random_gauge((const int[]){4, 4, 34, 36}, 3, 0.4);
    double expected;
    ref_link_trace(gauge, &expected);
    const setting whole = make_setting(gauge.dims, 1, 1, LATTASK_DOUBLE),
                  cut = make_setting(gauge.dims, 2, 3, LATTASK_DOUBLE);
    const double trace = *measure(whole, lattask_link_trace, upload(whole, gauge), 1);
    CHECK_CLOSE(trace, expected, 64 * whole.epsilon);
    CHECK(*measure(cut, lattask_link_trace, upload(cut, gauge), 1) == trace);
}

static void unit_links_have_exact_values(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);) {
        lattask_field *gauge = make_gauge(on);
        const double *plaquette = measure(on, lattask_plaquette, gauge, 2);
        const double *polyakov = measure(on, lattask_polyakov_loop, gauge, 2);
        const double *topology = measure(on, lattask_topology, gauge, 2);
        CHECK(plaquette[0] == 1 && plaquette[1] == 1);
        CHECK(polyakov[0] == 1 && polyakov[1] == 0);
        CHECK(topology[0] == 0 && topology[1] == 0);
        CHECK(*measure(on, lattask_link_trace, gauge, 1) == 1);
    }
}

/* Gives every mu-nu plaquette the angle 2 pi / area along diag(1, -1, 0), and returns its sine. */
static double add_flux_quantum(ref_field gauge, int mu, int nu)
{
    const double angle = 2 * M_PI / (gauge.dims[mu] * gauge.dims[nu]);
    for (size_t i = 0; i < gauge.volume; i++) {
        const ref_site site = ref_site_at(gauge.dims, i);
        const double complex phase = cexp(I * angle * site.x[mu]);
        const double complex twist = cexp(-I * angle * gauge.dims[mu] * site.x[nu]);
        gauge.links[i][nu] = ref_diagonal(phase, conj(phase), 1);
        if (site.x[mu] == gauge.dims[mu] - 1)
            gauge.links[i][mu] = ref_diagonal(twist, conj(twist), 1);
    }
    return sin(angle);
}

static void constant_flux_has_charge_two(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[0], 0, 0);
    const double xy = add_flux_quantum(gauge, 0, 1), zt = add_flux_quantum(gauge, 2, 3);
    const double charge = 2 * xy * zt * (double)gauge.volume / (4 * M_PI * M_PI);
    CHECK_CLOSE(charge, 2, 0.03);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
        const double *topology = measure(on, lattask_topology, upload(on, gauge), 2);
        CHECK_CLOSE(topology[0], 2 * (xy * xy + zt * zt), 16 * on.epsilon);
        CHECK_CLOSE(topology[1], charge, 64 * on.epsilon);
    }
}

/* With flux angles of 0.08, errors of second order are 4e-3, and those of fourth order 3e-4. */
static void five_loops_cancel_the_error_of_second_order(void)
{
    const ref_field gauge = ref_random_gauge((const int[]){8, 10, 10, 8}, 0, 0);
    add_flux_quantum(gauge, 0, 1);
    add_flux_quantum(gauge, 2, 3);
    const setting on = make_setting(gauge.dims, 1, 1, LATTASK_DOUBLE);
    lattask_field *field = upload(on, gauge);
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_topology_by_slice(field, LATTASK_FIVE_LOOP, result));
    CHECK_CLOSE(wait_for(result, 2 + 2 * (size_t)gauge.dims[3])[1], 2, 4e-4);
    CHECK_CLOSE(measure(on, lattask_topology, field, 2)[1], 2 - 4e-3, 4e-4);
}

TEST_SUITE(TEST(plaquette_matches_the_reference), TEST(link_trace_matches_the_reference),
           TEST(polyakov_loop_matches_the_reference), TEST(topology_matches_the_reference),
           TEST(slices_match_the_reference), TEST(loops_are_gauge_invariant),
           TEST(the_plaquette_depends_on_the_links_alone), TEST(sums_cover_long_extents),
           TEST(unit_links_have_exact_values), TEST(constant_flux_has_charge_two),
           TEST(five_loops_cancel_the_error_of_second_order))
