/* The fat and long links of each action, element by element against explicit path sums. */
#include "tests/support/fixtures.h"

#include <math.h>

static void check_links(setting on, lattask_staggered *links, ref_links expected)
{
    const ref_links actual = download_links(on, links);
    CHECK_FIELDS_CLOSE(actual.fat, expected.fat, 64 * on.epsilon);
    CHECK_FIELDS_CLOSE(actual.naik, expected.naik, 4 * on.epsilon);
}

/* The shapes take turns at the time boundaries and at the action's parameter. */
static void check_action(lattask_staggered_action action)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        lattask_staggered_options options = action_options(action);
        options.time_boundary = shape % 2 ? LATTASK_PERIODIC : LATTASK_ANTIPERIODIC;
        options.u0 = action == LATTASK_ASQTAD && shape % 4 < 2 ? 0.86 : 1;
        options.naik_epsilon = action == LATTASK_HISQ && shape % 4 < 2 ? -0.1 : 0;
        const ref_field gauge = ref_random_gauge(SHAPES[shape], shape, 0.4);
        const ref_links expected = ref_make_links(gauge, options);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);)
            check_links(on, make_links(upload(on, gauge), options), expected);
    }
}

static void naive_links_match_the_reference(void)
{
    check_action(LATTASK_NAIVE);
}

static void asqtad_links_match_the_reference(void)
{
    check_action(LATTASK_ASQTAD);
}

static void hisq_links_match_the_reference(void)
{
    check_action(LATTASK_HISQ);
}

/* Links read without reunitarization are not quite SU(3), and no stored form may assume that they are. */
static void links_outside_su3_are_used_as_they_are(void)
{
    const ref_field gauge =
        ref_combine(1, ref_random_gauge(SHAPES[2], 1, 0.4), 1e-3, ref_noise(SHAPES[2], 0, 2));
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        const setting on = make_setting(gauge.dims, 1, 2, LATTASK_DOUBLE);
        check_links(on, make_links(upload(on, gauge), action_options(action)),
                    ref_make_links(gauge, action_options(action)));
    }
}

static void check_every_form(ref_field gauge, lattask_staggered_options options)
{
    const ref_links expected = ref_make_links(gauge, options);
    const int forms[] = {18, 13, 12};
    for (setting on = {.dims = gauge.dims}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(forms) - (options.action == LATTASK_HISQ); i++) {
            options.link_reals = forms[i];
            check_links(on, make_links(upload(on, gauge), options), expected);
            check_links(on, adopt_links(on, expected, options), expected);
        }
}

static void built_and_adopted_links_survive_compression(void)
{
    for (int variant = 0; variant < 6; variant++) {
        lattask_staggered_options options = action_options((lattask_staggered_action)(variant / 2));
        options.time_boundary = variant % 2 ? LATTASK_PERIODIC : LATTASK_ANTIPERIODIC;
        options.u0 = variant == 2 ? 0.86 : 1;
        options.naik_epsilon = variant == 4 ? -0.1 : 0;
        check_every_form(ref_random_gauge(SHAPES[2], 5, variant == 5 ? 0 : 0.4), options);
    }
    check_every_form(ref_random_gauge(SHAPES[2], 0, 0), action_options(LATTASK_ASQTAD));
    check_every_form(ref_random_gauge(SHAPES[2], 0, 0), action_options(LATTASK_NAIVE));
}

static void links_that_compression_would_change_are_an_error(void)
{
    const ref_matrix faults[] = {ref_diagonal(1, 1, 1.01), ref_diagonal(NAN, 1, 1), ref_diagonal(1, I, 1)};
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(faults); i++) {
            const ref_field gauge = ref_random_gauge(on.dims, 6, 0.4);
            gauge.links[ref_index(on.dims, (ref_site){{1, 2, 3, 7}})][1] = faults[i];
            lattask_staggered_options options = action_options(LATTASK_NAIVE);
            options.link_reals = i == 0 ? 13 : 12;
            lattask_field *out = make_gauge(on);
            REQUIRE_OK(lattask_staggered_extract(make_links(upload(on, gauge), options), out, NULL));
            CHECK_FAILS(lattask_field_wait(out), LATTASK_ERROR_NUMERIC,
                        "compress a link at site (1, 2, 3, 7)");
        }
}

/* Long links of HISQ's weight, and no fat ones. */
static ref_links long_links_of(ref_field unitary)
{
    return (ref_links){ref_zero(unitary.dims, 0), ref_combine(-1.0 / 24, unitary, 0, unitary)};
}

/* Every other link is diagonal, with an element at an end of the range. Determinants go round the circle. */
static void long_links_in_fixed_point_are_as_good_as_floats(void)
{
    const double complex ends[] = {1, I, -1, -I};
    const ref_field unitary = ref_random_gauge(SHAPES[2], 7, 2);
    for (size_t site = 0; site < unitary.volume; site++)
        for (size_t mu = 0; mu < 4; mu++) {
            const double complex phase = cexp(2 * M_PI * I * (double)site / (double)unitary.volume);
            ref_matrix *link = &unitary.links[site][mu];
            if (mu % 2)
                *link = ref_diagonal(ends[site % 4], ends[site / 4 % 4], 1);
            for (int k = 0; k < 3; k++)
                link->at[2][k] *= phase;
        }
    lattask_staggered_options options = action_options(LATTASK_HISQ);
    options.link_reals = 13;
    const ref_links expected = long_links_of(unitary);
    const setting on = make_setting(unitary.dims, 1, 2, LATTASK_SINGLE);
    CHECK_FIELDS_CLOSE(download_links(on, adopt_links(on, expected, options)).naik, expected.naik,
                       on.epsilon);
}

/* Their third rows can be rebuilt, but their elements would overflow in single precision. */
static void long_links_beyond_the_fixed_point_range_are_an_error(void)
{
    const ref_matrix faults[] = {ref_diagonal(2, 0.5, 1), ref_diagonal(I / 1.002, -1.002 * I, 1)};
    lattask_staggered_options options = action_options(LATTASK_HISQ);
    options.link_reals = 13;
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(faults); i++) {
            const ref_field unitary = ref_random_gauge(on.dims, 8, 0.4);
            unitary.links[ref_index(on.dims, (ref_site){{1, 2, 3, 2}})][3] = faults[i];
            lattask_field *out = make_gauge(on);
            REQUIRE_OK(
                lattask_staggered_extract(adopt_links(on, long_links_of(unitary), options), NULL, out));
            CHECK_FAILS(lattask_field_wait(out), LATTASK_ERROR_NUMERIC,
                        "compress a link at site (1, 2, 3, 2)");
        }
}

static void unit_links_give_the_tree_level_weights(void)
{
    const ref_field unit = ref_random_gauge(SHAPES[3], 0, 0);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        const bool naive = action == LATTASK_NAIVE;
        const ref_links expected = {ref_combine(naive ? 1 : 9.0 / 8, unit, 0, unit),
                                    ref_combine(naive ? 0 : -1.0 / 24, unit, 0, unit)};
        ref_rephase(expected, LATTASK_ANTIPERIODIC);
        for (setting on = {.dims = unit.dims}; next_setting(&on);)
            check_links(on, make_links(make_gauge(on), action_options(action)), expected);
    }
}

static void either_kind_can_be_extracted_alone(void)
{
    const setting on = make_setting(SHAPES[2], 2, 2, LATTASK_DOUBLE);
    lattask_staggered *links =
        make_links(upload(on, ref_random_gauge(on.dims, 3, 0.4)), action_options(LATTASK_HISQ));
    const ref_links both = download_links(on, links);
    lattask_field *out = make_gauge(on);
    REQUIRE_OK(lattask_staggered_extract(links, out, NULL));
    CHECK_FIELDS_SAME(download(out, 0), both.fat);
    REQUIRE_OK(lattask_staggered_extract(links, NULL, out));
    CHECK_FIELDS_SAME(download(out, 0), both.naik);
}

static void links_are_of_the_gauge_field_as_it_was(void)
{
    const ref_field original = ref_random_gauge(SHAPES[2], 4, 0.4);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        const setting on = make_setting(original.dims, 2, 3, LATTASK_DOUBLE);
        const lattask_staggered_options options = action_options(action);
        lattask_field *gauge = upload(on, original);
        lattask_staggered *before = make_links(gauge, options);
        REQUIRE_OK(lattask_overrelax(gauge));
        lattask_staggered *after = make_links(gauge, options);
        check_links(on, before, ref_make_links(original, options));
        check_links(on, after, ref_make_links(download(gauge, 0), options));
    }
}

/* Asqtad's paths with the signs that its phases call for, on links that are not unitary. */
static void any_weights_and_links_can_be_fattened(void)
{
    const setting on = make_setting(SHAPES[0], 1, 2, LATTASK_DOUBLE);
    const ref_field host = ref_noise(on.dims, 0, 1);
    const ref_links phased = {ref_copy(host), ref_copy(host)},
                    expected = ref_make_links(host, action_options(LATTASK_ASQTAD));
    ref_rephase(phased, LATTASK_ANTIPERIODIC);
    lattask_field *links = upload(on, phased.fat), *fat = make_gauge(on), *naik = make_gauge(on);
    const lattask_path_weights weights = {5.0 / 8, -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 16, -1.0 / 24};
    REQUIRE_OK(lattask_fatten(fat, naik, links, &weights));
    CHECK_FIELDS_CLOSE(download(fat, 0), expected.fat, 1e-13);
    CHECK_FIELDS_CLOSE(download(naik, 0), expected.naik, 1e-15);
    REQUIRE_OK(lattask_fatten(fat, NULL, links, &(lattask_path_weights){.one = 2}));
    CHECK_FIELDS_SAME(download(fat, 0), ref_combine(1, phased.fat, 1, phased.fat));

    CHECK_FAILS(lattask_fatten(links, NULL, links, &weights), LATTASK_ERROR_ARGUMENT,
                "fat and links are the same");
    CHECK_FAILS(lattask_fatten(fat, fat, links, &weights), LATTASK_ERROR_ARGUMENT,
                "fat and naik are the same");
    CHECK_FAILS(lattask_fatten(fat, naik, links, NULL), LATTASK_ERROR_ARGUMENT, "weights is NULL");
    CHECK_FAILS(lattask_fatten(fat, naik, links, &(lattask_path_weights){.five = NAN}),
                LATTASK_ERROR_ARGUMENT, "finite");
}

TEST_SUITE(TEST(any_weights_and_links_can_be_fattened), TEST(naive_links_match_the_reference),
           TEST(asqtad_links_match_the_reference), TEST(hisq_links_match_the_reference),
           TEST(links_outside_su3_are_used_as_they_are), TEST(built_and_adopted_links_survive_compression),
           TEST(links_that_compression_would_change_are_an_error),
           TEST(long_links_in_fixed_point_are_as_good_as_floats),
           TEST(long_links_beyond_the_fixed_point_range_are_an_error),
           TEST(unit_links_give_the_tree_level_weights), TEST(either_kind_can_be_extracted_alone),
           TEST(links_are_of_the_gauge_field_as_it_was))
