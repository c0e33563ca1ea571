/* Single steps of smearing and flow: the reference, and what each must leave alone. */
#include "tests/reference/smooth.h"
#include "tests/support/fixtures.h"

#include <math.h>

/* Stout and over-improved stout, then APE and HYP with each projection; in four dimensions, then in three. */
enum { METHOD_COUNT = 12 };

static lattask_smear_options method_at(int index)
{
    const int kind = index % 6;
    lattask_smear_options options = LATTASK_SMEAR_OPTIONS((lattask_smearing)(kind < 4 ? kind : kind - 2));
    options.projection = kind < 4 ? LATTASK_POLAR : LATTASK_MAX_TRACE;
    options.dims = 4 - index / 6;
    return options;
}

static ref_field smeared(setting on, ref_field host, lattask_smear_options options)
{
    lattask_field *gauge = upload(on, host);
    REQUIRE_OK(lattask_smear(make_smoother(gauge), &options, 1));
    return download(gauge, 0);
}

static ref_field flowed(setting on, ref_field host, lattask_flow_action action)
{
    lattask_field *gauge = upload(on, host);
    REQUIRE_OK(lattask_flow(make_smoother(gauge), action, 0.05, 1));
    return download(gauge, 0);
}

static void smearing_matches_the_reference(void)
{
    for (int index = 0; index < METHOD_COUNT; index++) {
        const ref_field gauge = ref_random_gauge(SHAPES[2 + index % 5], (uint64_t)index, 0.4);
        const ref_field expected = ref_smear(gauge, method_at(index));
        for (setting on = {.dims = gauge.dims}; next_setting(&on);)
            CHECK_THAT(CHECK_FIELDS_CLOSE(smeared(on, gauge, method_at(index)), expected, 32 * on.epsilon),
                       "method %d", index);
    }
}

/* The exponents have lengths from below 1 to above 5. */
static void strong_steps_match_the_reference(void)
{
    lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED);
    options.rho = 0.7;
    options.epsilon = -1;
    const ref_field gauge = ref_random_gauge(SHAPES[3], 1, 3), expected = ref_smear(gauge, options);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);)
        CHECK_FIELDS_CLOSE(smeared(on, gauge, options), expected, 128 * on.epsilon);
}

static void flow_matches_the_reference(void)
{
    for (lattask_flow_action action = LATTASK_WILSON_FLOW; action <= LATTASK_SYMANZIK_FLOW; action++) {
        const ref_field gauge = ref_random_gauge(SHAPES[action ? 3 : 0], action, 0.4);
        const ref_field expected = ref_flow(gauge, action, 0.05);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);)
            CHECK_FIELDS_CLOSE(flowed(on, gauge, action), expected, 32 * on.epsilon);
    }
}

static void steps_are_gauge_covariant(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 2, 0.4), transformed = ref_transformed(gauge, 3);
    const setting on = make_setting(gauge.dims, 2, 2, LATTASK_DOUBLE);
    for (int index = 0; index < METHOD_COUNT; index++) {
        test_context("method %d", index);
        CHECK_FIELDS_CLOSE(smeared(on, transformed, method_at(index)),
                           ref_transformed(smeared(on, gauge, method_at(index)), 3), 32 * on.epsilon);
    }
    for (lattask_flow_action action = LATTASK_WILSON_FLOW; action <= LATTASK_SYMANZIK_FLOW; action++)
        CHECK_FIELDS_CLOSE(flowed(on, transformed, action), ref_transformed(flowed(on, gauge, action), 3),
                           32 * on.epsilon);
}

static void unit_links_stay(void)
{
    const ref_field unit = ref_random_gauge((const int[]){4, 4, 4, 4}, 0, 0);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(unit.dims, 1, 1, precision);
        for (int index = 0; index < METHOD_COUNT; index++)
            CHECK_FIELDS_CLOSE(smeared(on, unit, method_at(index)), unit, 4 * on.epsilon);
        for (lattask_flow_action action = LATTASK_WILSON_FLOW; action <= LATTASK_SYMANZIK_FLOW; action++) {
            CHECK_FIELDS_CLOSE(flowed(on, unit, action), unit, 4 * on.epsilon);
            lattask_field *gauge = upload(on, unit);
            double dt = 0.05, taken = 0;
            REQUIRE_OK(lattask_flow_adaptive(make_smoother(gauge), action, 1e-4, &dt, &taken));
            CHECK(taken == 0.05 && dt > taken && dt <= 1);
            CHECK_FIELDS_CLOSE(download(gauge, 0), unit, 4 * on.epsilon);
        }
    }
}

static void three_dimensions_neither_change_nor_use_time_links(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 4, 0.4), other = ref_copy(gauge);
    for (size_t i = 0; i < gauge.volume; i++)
        other.links[i][3] = ref_scaled(1e30, gauge.links[i][0]);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(gauge.dims, 1, 2, precision);
        const ref_field stored = download(upload(on, other), 0);
        for (int index = METHOD_COUNT / 2; index < METHOD_COUNT; index++) {
            test_context("method %d, precision %d", index, precision);
            const ref_field expected = smeared(on, gauge, method_at(index));
            for (size_t i = 0; i < gauge.volume; i++)
                expected.links[i][3] = stored.links[i][3];
            CHECK_FIELDS_SAME(smeared(on, other, method_at(index)), expected);
        }
    }
}

/* With staples alone, on random links, some sums are close to singular. */
static void projections_end_in_su3_on_any_field(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 5, 100);
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(gauge.dims, 1, 1, precision);
        for (int index = 2; index < METHOD_COUNT / 2; index++) {
            lattask_smear_options options = method_at(index);
            options.alpha[0] = options.alpha[1] = options.alpha[2] = 1;
            const ref_field result = smeared(on, gauge, options);
            double worst = 0;
            for (size_t i = 0; i < 4 * gauge.volume; i++) {
                const double distance = ref_su3_distance(result.links[i / 4][i % 4]);
                worst = distance <= worst ? worst : distance;
            }
            CHECK_CLOSE(worst, 0, 1024 * on.epsilon);
        }
    }
}

/* The link and its staples cancel in two colours, which leaves a rank of 1. */
static void a_link_without_a_projection_stays(void)
{
    const ref_field gauge = ref_random_gauge((const int[]){4, 4, 4, 4}, 0, 0);
    gauge.links[0][0] = ref_diagonal(1, -1, -1);
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_APE);
    const setting on = make_setting(gauge.dims, 1, 1, LATTASK_DOUBLE);
    CHECK(ref_distance(smeared(on, gauge, options).links[0][0], gauge.links[0][0]) == 0);
}

TEST_SUITE(TEST(smearing_matches_the_reference), TEST(strong_steps_match_the_reference),
           TEST(flow_matches_the_reference), TEST(steps_are_gauge_covariant), TEST(unit_links_stay),
           TEST(three_dimensions_neither_change_nor_use_time_links),
           TEST(projections_end_in_su3_on_any_field), TEST(a_link_without_a_projection_stays))
