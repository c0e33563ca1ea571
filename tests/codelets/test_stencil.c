/* The staggered stencil: the reference on the library's own links, and the identities of D. */
#include "tests/support/fixtures.h"

#include <math.h>

/* An element of D x sums 96 products and is of order 10. */
enum { STENCIL_ROUNDINGS = 128 };

/* In 16 bits the output is off by half a step of its largest number, which is below 16, and the inputs' and
 * links' errors add up to a few steps. */
enum { HALF_STENCIL_STEPS = 16 };

static const int BATCHES[] = {1, 2, 3, 4, 6};

static lattask_parity neighbours_of(lattask_parity parity)
{
    return parity == LATTASK_BOTH ? parity : LATTASK_BOTH - parity;
}

static ref_field apply(setting on, lattask_staggered *links, ref_field in)
{
    lattask_field *out = make_vector(on, LATTASK_BOTH, in.batch);
    REQUIRE_OK(lattask_staggered_apply(links, out, 1, upload(on, in), 0, NULL));
    return download(out, in.batch);
}

static void check_stencil(setting on, lattask_staggered *links, ref_links host_links, int batch)
{
    const ref_field in = ref_noise(on.dims, batch, 1), x = ref_noise(on.dims, batch, 2);
    const ref_field hopped = ref_dirac(host_links, 0, in), with_x = ref_combine(-0.5, hopped, 0.7, x);
    const double tolerance =
        (on.precision == LATTASK_HALF ? HALF_STENCIL_STEPS : STENCIL_ROUNDINGS) * on.epsilon;
    for (lattask_parity parity = LATTASK_EVEN; parity <= LATTASK_BOTH; parity++) {
        lattask_field *out = upload_parity(on, in, parity),
                      *from = upload_parity(on, in, neighbours_of(parity));
        REQUIRE_OK(lattask_staggered_apply(links, out, 1, from, 0, NULL));
        CHECK_FIELDS_CLOSE(download(out, batch), restricted(hopped, parity), tolerance);
        REQUIRE_OK(lattask_staggered_apply(links, out, -0.5, from, 0.7, upload_parity(on, x, parity)));
        CHECK_FIELDS_CLOSE(download(out, batch), restricted(with_x, parity), tolerance);
    }
}

/* Over the shapes, every batch meets every precision and tiling. */
static void check_action(lattask_staggered_action action)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field gauge = ref_random_gauge(SHAPES[shape], shape, 0.4);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            lattask_staggered *links = make_links(upload(on, gauge), action_options(action));
            const ref_links host_links = download_links(on, links);
            const int batch = BATCHES[(shape + on.turn) % COUNT_OF(BATCHES)];
            check_stencil(on, links, host_links, batch);
            if ((shape + on.turn) % 3 == 0)
                check_stencil(in_precision(on, LATTASK_HALF), links, host_links, batch);
        }
    }
}

static void naive_stencil_matches_the_reference(void)
{
    check_action(LATTASK_NAIVE);
}

static void improved_stencil_matches_the_reference(void)
{
    check_action(LATTASK_ASQTAD);
}

static void check_forms(ref_field gauge, lattask_staggered_options options)
{
    const ref_links expected = ref_make_links(gauge, options);
    const int forms[] = {18, 13, 12};
    for (setting on = {.dims = gauge.dims}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(forms) - (options.action == LATTASK_HISQ); i++) {
            const setting wide = in_precision(on, LATTASK_DOUBLE);
            const int batch = 1 + (int)(on.turn + i) % 3;
            options.link_reals = forms[i];
            lattask_staggered *links =
                on.turn % 3 ? make_links(upload(wide, gauge), options) : adopt_links(wide, expected, options);
            check_stencil(on, links, expected, batch);
            if (on.precision == LATTASK_SINGLE)
                check_stencil(in_precision(on, LATTASK_HALF), links, expected, batch);
        }
}

static void compressed_links_keep_every_sign_and_scale(void)
{
    for (int variant = 0; variant < 8; variant++) {
        lattask_staggered_options options =
            action_options(variant < 4 ? (lattask_staggered_action)(variant / 2) : LATTASK_HISQ);
        options.time_boundary = variant % 2 ? LATTASK_PERIODIC : LATTASK_ANTIPERIODIC;
        options.naik_epsilon = variant >= 6 ? -0.1 : 0;
        check_forms(ref_random_gauge(SHAPES[2], 3, 0.4), options);
    }
    check_forms(ref_random_gauge(SHAPES[2], 0, 0), action_options(LATTASK_NAIVE));
}

static void links_made_in_single_precision_serve_16_bits_too(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[2], 18, 0.4);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++) {
        lattask_staggered_options options = action_options(action);
        options.link_reals = action == LATTASK_HISQ ? 13 : 12;
        const ref_links expected = ref_make_links(gauge, options);
        const setting on = make_setting(gauge.dims, 1, 2, LATTASK_SINGLE);
        lattask_staggered *links = make_links(upload(on, gauge), options);
        check_stencil(on, links, expected, 1);
        check_stencil(in_precision(on, LATTASK_HALF), links, expected, 3);
    }
}

/* Without the fat links, whose rounding would hide theirs. The result is then 24 times smaller, and must be
 * as good as a float of order 1 after a few roundings. */
static void compressed_long_links_keep_single_precision(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[2], 19, 0.4), in = ref_noise(gauge.dims, 1, 20);
    for (lattask_staggered_action action = LATTASK_ASQTAD; action <= LATTASK_HISQ; action++) {
        lattask_staggered_options options = action_options(action);
        options.link_reals = action == LATTASK_HISQ ? 13 : 12;
        const ref_links host = {ref_zero(gauge.dims, 0), ref_make_links(gauge, options).naik};
        const ref_field expected = ref_dirac(host, 0, in);
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            const setting single = in_precision(on, LATTASK_SINGLE);
            CHECK_FIELDS_CLOSE(apply(single, adopt_links(on, host, options), in), expected,
                               4 * single.epsilon);
        }
    }
}

static void a_nan_in_the_links_is_not_lost_in_16_bits(void)
{
    const setting on = make_setting(SHAPES[2], 1, 2, LATTASK_DOUBLE);
    const ref_field gauge = ref_random_gauge(on.dims, 3, 0.4);
    gauge.links[5][2].at[1][1] = NAN;
    const ref_field out =
        apply(in_precision(on, LATTASK_HALF), make_links(upload(on, gauge), action_options(LATTASK_NAIVE)),
              ref_noise(on.dims, 1, 1));
    CHECK(isnan(ref_norm2(out)));
}

/* Where tiles lie in different memories, these are thick enough to have an interior. */
static void thick_tiles_give_the_bits_of_the_whole(void)
{
    const int dims[4] = {4, 4, 14, 16}, tilings[][2] = {{2, 1}, {1, 2}, {2, 2}};
    const ref_field gauge = ref_random_gauge(dims, 16, 0.4), b = ref_noise(dims, 1, 17);
    solution whole = {0};
    for (size_t i = 0; i <= COUNT_OF(tilings); i++) {
        const setting on =
            make_setting(dims, i ? tilings[i - 1][0] : 1, i ? tilings[i - 1][1] : 1, LATTASK_DOUBLE);
        const solution found =
            solve(on, make_links(upload(on, gauge), action_options(LATTASK_HISQ)), 2, b, NULL);
        if (i == 0)
            whole = found;
        CHECK(found.reports->converged);
        CHECK_FIELDS_SAME(found.x, whole.x);
    }
}

static void operands_may_overlap_and_have_more_sites(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 4, 0.4), in = ref_noise(gauge.dims, 2, 5);
    const ref_field expected = ref_dirac(ref_make_links(gauge, action_options(LATTASK_ASQTAD)), 0.1, in);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
        lattask_staggered *links = make_links(upload(on, gauge), action_options(LATTASK_ASQTAD));
        lattask_field *both = upload(on, in), *odd = make_vector(on, LATTASK_ODD, 2), *sum = upload(on, in);
        REQUIRE_OK(lattask_staggered_apply(links, odd, 1, both, 0.2, both));
        CHECK_FIELDS_CLOSE(download(odd, 2), restricted(expected, LATTASK_ODD),
                           STENCIL_ROUNDINGS * on.epsilon);
        REQUIRE_OK(lattask_staggered_apply(links, sum, 1, both, 0.2, sum));
        CHECK_FIELDS_CLOSE(download(sum, 2), expected, STENCIL_ROUNDINGS * on.epsilon);
    }
}

static void halos_follow_every_write(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 6, 0.4), noise = ref_noise(gauge.dims, 1, 7);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
        lattask_staggered *links = make_links(upload(on, gauge), action_options(LATTASK_ASQTAD));
        lattask_field *in = upload(on, noise), *other = upload(on, noise),
                      *out = make_vector(on, LATTASK_BOTH, 1);
        for (int write = 0; write < 5; write++) {
            REQUIRE_OK(lattask_staggered_apply(links, out, 1, in, 0, NULL));
            REQUIRE_OK(write == 0   ? lattask_axpy(0.5, other, in)
                       : write == 1 ? lattask_point_source(in, (const int[]){1, 0, 1, 2})
                       : write == 2 ? lattask_field_copy(in, out)
                       : write == 3
                           ? lattask_staggered_apply(links, in, 1, other, 0, NULL)
                           : lattask_field_import(in, noise.values, noise.count * sizeof(double), NULL));
            REQUIRE_OK(lattask_staggered_apply(links, out, 1, in, 0, NULL));
            CHECK_FIELDS_SAME(download(out, 1), apply(on, links, download(in, 1)));
        }
    }
}

static void a_member_does_not_depend_on_its_companions(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[3], 8, 0.4);
    for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
        lattask_staggered *links = make_links(upload(on, gauge), action_options(LATTASK_ASQTAD));
        const int batch = 1 + (int)on.turn;
        const setting vectors[] = {on, in_precision(on, LATTASK_HALF)};
        for (size_t i = 0; i < COUNT_OF(vectors); i++) {
            const ref_field in = ref_noise(on.dims, batch, 9), out = apply(vectors[i], links, in);
            for (int k = 0; k < batch; k++)
                CHECK_FIELDS_SAME(ref_member(out, k), apply(vectors[i], links, ref_member(in, k)));
        }
    }
}

static void the_stencil_is_antihermitian(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[1], 10, 0.4);
    const ref_field a = ref_noise(gauge.dims, 1, 11), b = ref_noise(gauge.dims, 1, 12);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++)
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            lattask_staggered *links = make_links(upload(on, gauge), action_options(action));
            const double complex right = ref_dot(a, apply(on, links, b)),
                                 left = ref_dot(apply(on, links, a), b);
            CHECK(cabs(right) > 1);
            CHECK_CLOSE(cabs(left + right), 0, 32 * on.epsilon * sqrt((double)a.count));
        }
}

/* Point sources read D's elements off without rounding, and each copy of a link gives one of a pair. */
static void check_copies_agree(setting on, lattask_staggered *links, ref_site site)
{
    const ref_field from_site = apply(on, links, ref_point_source(on.dims, 3, site));
    for (int hop = 0; hop < 8; hop++) {
        const ref_site far = ref_shifted(on.dims, site, hop / 2, hop % 2 ? -3 : 3);
        const ref_field from_far = apply(on, links, ref_point_source(on.dims, 3, far));
        for (int k = 0; k < 9; k++) {
            const double complex there = ref_colours(from_site, ref_index(on.dims, far), k / 3)[k % 3],
                                 back = ref_colours(from_far, ref_index(on.dims, site), k % 3)[k / 3];
            CHECK_THAT(there != 0 && there == -conj(back), "hop %d, element %d", hop, k);
        }
    }
}

static void compressed_long_links_are_exactly_antihermitian(void)
{
    const int dims[4] = {8, 8, 8, 8}; /* no two hops end at one site */
    const ref_field gauge = ref_random_gauge(dims, 21, 0.4);
    for (lattask_staggered_action action = LATTASK_ASQTAD; action <= LATTASK_HISQ; action++)
        for (lattask_precision made_in = LATTASK_DOUBLE; made_in <= LATTASK_SINGLE; made_in++) {
            lattask_staggered_options options = action_options(action);
            options.link_reals = action == LATTASK_HISQ ? 13 : 12;
            const setting on = make_setting(dims, 1, 2, made_in);
            check_copies_agree(in_precision(on, LATTASK_SINGLE), make_links(upload(on, gauge), options),
                               (ref_site){{1, 6, 3, 7}});
        }
}

static void the_stencil_is_gauge_covariant(void)
{
    const ref_field gauge = ref_random_gauge(SHAPES[5], 13, 0.4), in = ref_noise(gauge.dims, 1, 14);
    const ref_field rotated_gauge = ref_transformed(gauge, 15), rotated_in = ref_transformed(in, 15);
    for (lattask_staggered_action action = LATTASK_NAIVE; action <= LATTASK_HISQ; action++)
        for (setting on = {.dims = gauge.dims}; next_setting(&on);) {
            const ref_field out = apply(on, make_links(upload(on, gauge), action_options(action)), in);
            CHECK_FIELDS_CLOSE(
                apply(on, make_links(upload(on, rotated_gauge), action_options(action)), rotated_in),
                ref_transformed(out, 15), STENCIL_ROUNDINGS * on.epsilon);
        }
}

TEST_SUITE(TEST(naive_stencil_matches_the_reference), TEST(improved_stencil_matches_the_reference),
           TEST(compressed_links_keep_every_sign_and_scale),
           TEST(links_made_in_single_precision_serve_16_bits_too),
           TEST(compressed_long_links_keep_single_precision), TEST(a_nan_in_the_links_is_not_lost_in_16_bits),
           TEST(thick_tiles_give_the_bits_of_the_whole), TEST(operands_may_overlap_and_have_more_sites),
           TEST(halos_follow_every_write), TEST(a_member_does_not_depend_on_its_companions),
           TEST(the_stencil_is_antihermitian), TEST(compressed_long_links_are_exactly_antihermitian),
           TEST(the_stencil_is_gauge_covariant))
