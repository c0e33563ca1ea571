/* Reunitarization, the distance from SU(3), and unitarization with its SVD path and its errors. */
#include "tests/support/fixtures.h"

#include <math.h>

static const ref_site SPOILED_SITE = {{3, 1, 2, 5}};
static const int SPOILED_DIRECTION = 2;

/* Singular values between about 0.5 and 1.5. */
static ref_field nearly_unitary(const int dims[4])
{
    return ref_combine(1, ref_random_gauge(dims, 1, 10), 0.15, ref_noise(dims, 0, 2));
}

static ref_matrix *spoiled_link(ref_field gauge)
{
    return &gauge.links[ref_index(gauge.dims, SPOILED_SITE)][SPOILED_DIRECTION];
}

static void reunitarize_matches_the_reference(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field host = nearly_unitary(SHAPES[shape]), expected = ref_map(host, ref_reunitarized);
        for (setting on = {.dims = host.dims}; next_setting(&on);) {
            lattask_field *gauge = upload(on, host);
            REQUIRE_OK(lattask_reunitarize(gauge));
            CHECK_FIELDS_CLOSE(download(gauge, 0), expected, 16 * on.epsilon);
        }
    }
}

static const double *su3_distance(setting on, ref_field host, double tolerance)
{
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_su3_distance(upload(on, host), tolerance, result));
    return wait_for(result, 2);
}

static void su3_links_are_at_no_distance(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field host = ref_random_gauge(SHAPES[shape], 3, 10);
        for (setting on = {.dims = host.dims}; next_setting(&on);) {
            const double *values = su3_distance(on, host, 1e-4);
            CHECK_CLOSE(values[0], 0, 16 * on.epsilon);
            CHECK_CLOSE(values[1], -1, 0);
        }
    }
}

static void distance_finds_the_largest_and_the_first(void)
{
    const double complex phase = cexp(0.1 * I);
    const ref_matrix faults[] = {ref_diagonal(1.1, 1, 1),       ref_diagonal(1, 1, 0.9),
                                 ref_diagonal(1, 1.1, 1 / 1.1), ref_diagonal(phase, 1, 1),
                                 ref_diagonal(1, 1, -1),        ref_diagonal(0, 0, 0)};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const ref_field host = ref_random_gauge(SHAPES[3], 4, 10);
        *spoiled_link(host) = ref_product(faults[i], *spoiled_link(host));
        const size_t first = ref_index(host.dims, (ref_site){{8, 3, 3, 1}});
        host.links[first][1] = ref_scaled(1.001, host.links[first][1]);
        for (setting on = {.dims = host.dims}; next_setting(&on);) {
            const double *strict = su3_distance(on, host, 1e-4), *lenient = su3_distance(on, host, 1e-2);
            /* The API names no norm, and those of a 3x3 matrix differ by up to a factor 3. */
            const double ratio = strict[0] / ref_su3_distance(*spoiled_link(host));
            CHECK_THAT(ratio > 1.0 / 3 && ratio < 3, "fault %zu: %g of the reference's distance", i, ratio);
            CHECK_CLOSE(strict[1], (double)(4 * first + 1), 0);
            CHECK_CLOSE(lenient[1], (double)(4 * ref_index(host.dims, SPOILED_SITE)) + SPOILED_DIRECTION, 0);
        }
    }
}

static void a_nan_is_infinitely_far(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);) {
        const ref_field host = ref_random_gauge(on.dims, 5, 10);
        spoiled_link(host)->at[on.turn % 3][on.turn / 3] = NAN;
        const double *values = su3_distance(on, host, 1e-4);
        CHECK(isinf(values[0]));
        CHECK_CLOSE(values[1], (double)(4 * ref_index(host.dims, SPOILED_SITE)) + SPOILED_DIRECTION, 0);
    }
}

static ref_field unitarized_with(setting on, ref_field host, const lattask_unitarize_options *options,
                                 double svd_count)
{
    lattask_field *out = make_gauge(on);
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_unitarize(out, upload(on, host), options, result));
    CHECK_SAME_BITS(wait_for(result, 3), ((const double[]){svd_count, 0, -1}), 3);
    return download(out, 0);
}

static ref_field unitarized(setting on, ref_field host, double svd_count)
{
    return unitarized_with(on, host, NULL, svd_count);
}

static void unitarize_matches_the_reference(void)
{
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++) {
        const ref_field host = nearly_unitary(SHAPES[shape]), expected = ref_map(host, ref_unitarized);
        for (setting on = {.dims = host.dims}; next_setting(&on);) {
            const ref_field out = unitarized(on, host, 0);
            CHECK_FIELDS_CLOSE(out, expected, 32 * on.epsilon);
            lattask_field *in_place = upload(on, host);
            REQUIRE_OK(lattask_unitarize(in_place, in_place, NULL, NULL));
            CHECK_FIELDS_SAME(download(in_place, 0), out);
        }
    }
}

static ref_matrix special_unitarized(ref_matrix m)
{
    const ref_matrix w = ref_unitarized(m);
    return ref_scaled(cpow(ref_determinant(w), -1.0 / 3), w);
}

static void both_paths_can_go_on_to_su3(void)
{
    const ref_field host = nearly_unitary(SHAPES[3]);
    uint64_t state = 11;
    for (size_t i = 0; i < host.volume; i++) /* determinants all around the circle, but for the cut */
        host.links[i][0] = ref_scaled(cexp(I * ref_random(&state)), ref_random_su3(&state, 10));
    const ref_field expected = ref_map(host, special_unitarized);
    for (setting on = {.dims = host.dims}; next_setting(&on);) {
        lattask_unitarize_options options = LATTASK_UNITARIZE_OPTIONS;
        options.special = true;
        CHECK_FIELDS_CLOSE(unitarized_with(on, host, &options, 0), expected, 32 * on.epsilon);
        options.svd_below = 2;
        CHECK_FIELDS_CLOSE(unitarized_with(on, host, &options, 4 * (double)host.volume), expected,
                           32 * on.epsilon);
    }
}

static void a_result_beyond_the_tolerance_fails(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);) {
        const ref_field host = ref_random_gauge(on.dims, 0, 0);
        *spoiled_link(host) = *spoiled_link(nearly_unitary(on.dims));
        lattask_unitarize_options options = LATTASK_UNITARIZE_OPTIONS;
        options.tolerance = 1e-30;
        lattask_field *gauge = upload(on, host);
        REQUIRE_OK(lattask_unitarize(gauge, gauge, &options, NULL));
        CHECK_FAILS(lattask_field_wait(gauge), LATTASK_ERROR_NUMERIC, "(3, 1, 2, 5) in direction z");
    }
}

/* Equal singular values are where the closed forms for the inverse root break down. */
static void multiples_of_unitary_links_lose_the_factor(void)
{
    const double factors[] = {1, 1e-3, 50};
    for (setting on = {.dims = SHAPES[2]}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            const ref_field host = ref_random_gauge(on.dims, 6, on.turn <= 4 ? 0 : 10);
            lattask_field *gauge = upload(on, ref_combine(factors[i], host, 0, host));
            REQUIRE_OK(lattask_unitarize(gauge, gauge, NULL, NULL));
            CHECK_FIELDS_CLOSE(download(gauge, 0), host, 16 * on.epsilon);
        }
}

static ref_matrix with_singular_values(uint64_t *state, double a, double b, double c)
{
    const ref_matrix left = ref_random_su3(state, 10), right = ref_random_su3(state, 10);
    return ref_product(left, ref_product(ref_diagonal(I * a, b, c), right));
}

/* What defines w = polar(v) at any rank: w is unitary, and w^dagger v is hermitian with the singular values
 * for eigenvalues. */
static void check_polar_factor(ref_matrix w, ref_matrix v, double singular_sum, double tolerance)
{
    const ref_matrix root = ref_product(ref_dagger(w), v);
    CHECK_CLOSE(ref_distance(ref_product(ref_dagger(w), w), ref_diagonal(1, 1, 1)), 0, tolerance);
    CHECK_CLOSE(ref_distance(root, ref_dagger(root)), 0, tolerance);
    CHECK_CLOSE(creal(ref_trace(root)), singular_sum, tolerance);
}

static void ill_conditioned_links_take_the_svd_and_are_counted(void)
{
    const ref_field host = nearly_unitary(SHAPES[3]);
    const size_t sites[] = {0, 501, host.volume - 1};
    const double smallest[] = {0, 1e-9, 0};
    uint64_t state = 7;
    host.links[sites[0]][3] = with_singular_values(&state, 1.25, 0.5, smallest[0]);
    host.links[sites[1]][3] = with_singular_values(&state, 1.25, 0.5, smallest[1]);
    host.links[sites[2]][3] = ref_diagonal(0.5, smallest[2], 1.25);
    for (setting on = {.dims = host.dims}; next_setting(&on);) {
        const ref_field out = unitarized(on, host, 3), others = unitarized(on, nearly_unitary(on.dims), 0);
        for (size_t i = 0; i < COUNT_OF(sites); i++) {
            check_polar_factor(out.links[sites[i]][3], host.links[sites[i]][3], 1.75 + smallest[i],
                               64 * on.epsilon);
            out.links[sites[i]][3] = others.links[sites[i]][3];
        }
        CHECK_FIELDS_SAME(out, others);
    }
}

static void no_condition_number_falls_between_the_paths(void)
{
    const ref_field host = ref_zero(SHAPES[2], 0);
    double *sums = test_alloc(host.volume, sizeof *sums);
    uint64_t state = 8;
    for (size_t i = 0; i < host.volume; i++) {
        const double second = pow(10, ref_random(&state) - 1), third = pow(10, 6 * ref_random(&state) - 6);
        sums[i] = 1 + second + third;
        for (int mu = 0; mu < 4; mu++)
            host.links[i][mu] = with_singular_values(&state, 1, second, third);
    }
    for (lattask_precision precision = LATTASK_DOUBLE; precision <= LATTASK_SINGLE; precision++) {
        const setting on = make_setting(host.dims, 1, 2, precision);
        lattask_field *gauge = upload(on, host);
        REQUIRE_OK(lattask_unitarize(gauge, gauge, NULL, NULL));
        const ref_field out = download(gauge, 0);
        for (size_t i = 0; i < host.volume; i++)
            for (int mu = 0; mu < 4; mu++)
                check_polar_factor(out.links[i][mu], host.links[i][mu], sums[i], 1024 * on.epsilon);
    }
}

static void check_names_the_spoiled_link(lattask_status status)
{
    CHECK_FAILS(status, LATTASK_ERROR_NUMERIC, "(3, 1, 2, 5)");
    CHECK_CONTAINS(lattask_error_message(), "direction z");
}

static void hopeless_links_are_errors_with_site_and_direction(void)
{
    const ref_matrix hopeless[] = {ref_diagonal(1, NAN, 1), ref_diagonal(INFINITY, 1, 1),
                                   ref_diagonal(0, 1, 0), ref_diagonal(0, 0, 0)};
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);)
        for (size_t i = 0; i < COUNT_OF(hopeless); i++) {
            const ref_field host = nearly_unitary(on.dims);
            *spoiled_link(host) = host.links[host.volume - 1][0] = hopeless[i];
            lattask_field *out = make_gauge(on);
            lattask_result *result = make_result(on);
            REQUIRE_OK(lattask_unitarize(out, upload(on, host), NULL, result));
            const double *values = wait_for(result, 3);
            CHECK_CLOSE(values[1], 2, 0);
            CHECK_CLOSE(values[2], (double)(4 * ref_index(on.dims, SPOILED_SITE)) + SPOILED_DIRECTION, 0);
            check_names_the_spoiled_link(lattask_field_wait(out));
        }
}

static void the_error_reaches_dependent_results_alone(void)
{
    for (setting on = {.dims = SHAPES[3]}; next_setting(&on);) {
        const ref_field host = nearly_unitary(on.dims);
        lattask_field *healthy = upload(on, host), *copy = make_gauge(on);
        const double *expected = measure(on, lattask_plaquette, healthy, 2);
        spoiled_link(host)->at[1][2] = NAN;
        lattask_field *spoiled = upload(on, host);
        lattask_result *dependent = make_result(on), *unrelated = make_result(on);

        REQUIRE_OK(lattask_unitarize(spoiled, spoiled, NULL, NULL));
        REQUIRE_OK(lattask_field_copy(copy, spoiled));
        REQUIRE_OK(lattask_plaquette(copy, dependent));
        REQUIRE_OK(lattask_plaquette(healthy, unrelated));
        CHECK_SAME_BITS(wait_for(unrelated, 2), expected, 2);
        double values[2];
        check_names_the_spoiled_link(lattask_result_wait(dependent, values, 2));
        check_names_the_spoiled_link(
            lattask_field_export(copy, host.values, host.count * sizeof(double), NULL));

        /* What is overwritten no longer comes from the failure. */
        REQUIRE_OK(lattask_field_copy(copy, healthy));
        REQUIRE_OK(lattask_plaquette(copy, dependent));
        CHECK_SAME_BITS(wait_for(dependent, 2), expected, 2);
    }
}

static void the_error_reaches_a_solve_on_hisq_links(void)
{
    const ref_field host = ref_random_gauge(SHAPES[3], 9, 0.4);
    spoiled_link(host)->at[0][0] = NAN;
    for (int tiles = 1; tiles <= 2; tiles++) {
        const setting on = make_setting(host.dims, tiles, tiles, LATTASK_DOUBLE);
        lattask_staggered *links = make_links(upload(on, host), action_options(LATTASK_HISQ));
        lattask_field *x = make_vector(on, LATTASK_BOTH, 1), *b = upload(on, ref_noise(on.dims, 1, 10));
        lattask_solve_report report;
        double *correlator = test_alloc((size_t)on.dims[3], sizeof *correlator);
        /* Smearing has spread the NaN, so the site is one near it. */
        CHECK_FAILS(lattask_staggered_solve(links, 0.1, x, b, NULL, &report), LATTASK_ERROR_NUMERIC,
                    "direction");
        CHECK_FAILS(lattask_staggered_pion(links, 1, &(double){0.1}, NULL, NULL, correlator, &report),
                    LATTASK_ERROR_NUMERIC, "direction");

        lattask_staggered *healthy = make_links(make_gauge(on), action_options(LATTASK_HISQ));
        REQUIRE_OK(lattask_staggered_solve(healthy, 0.1, x, b, NULL, &report));
        CHECK(report.converged);
    }
}

TEST_SUITE(TEST(reunitarize_matches_the_reference), TEST(su3_links_are_at_no_distance),
           TEST(distance_finds_the_largest_and_the_first), TEST(a_nan_is_infinitely_far),
           TEST(unitarize_matches_the_reference), TEST(both_paths_can_go_on_to_su3),
           TEST(a_result_beyond_the_tolerance_fails), TEST(multiples_of_unitary_links_lose_the_factor),
           TEST(ill_conditioned_links_take_the_svd_and_are_counted),
           TEST(no_condition_number_falls_between_the_paths),
           TEST(hopeless_links_are_errors_with_site_and_direction),
           TEST(the_error_reaches_dependent_results_alone), TEST(the_error_reaches_a_solve_on_hisq_links))
