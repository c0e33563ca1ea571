/* Covariant shifts, loops and gauge transformations, against products of links on the host. */
#include "tests/reference/gauge.h"
#include "tests/support/fixtures.h"

#include <stdlib.h>

static const int DIMS[4] = {6, 4, 4, 6};

/* It ends with 0, and crosses every boundary both ways. */
static const int WINDING[] = {1, 4, 4, -2, 3, -4, -1, -1, -3, -3, 2, 2, 0};
enum { WINDING_LENGTH = COUNT_OF(WINDING) - 1 };

static double complex mean_trace(ref_field gauge, const int *path)
{
    double complex sum = 0;
    for (size_t i = 0; i < gauge.volume; i++)
        sum += ref_trace(ref_path(gauge, i, path));
    return sum / (3.0 * (double)gauge.volume);
}

static ref_field transported(ref_field gauge, ref_field in, const int *path, double boundary_sign)
{
    const ref_field out = ref_zero(in.dims, in.batch);
    for (size_t i = 0; i < in.volume; i++) {
        ref_site end = ref_site_at(in.dims, i);
        double sign = 1;
        for (const int *step = path; *step != 0; step++) {
            const ref_site next = ref_shifted(in.dims, end, abs(*step) - 1, *step > 0 ? 1 : -1);
            sign *= abs(next.x[3] - end.x[3]) > 1 ? boundary_sign : 1;
            end = next;
        }
        const ref_matrix u = ref_path(gauge, i, path);
        for (int k = 0; k < 9 * in.batch; k++)
            ref_colours(out, i, k / 9)[k / 3 % 3] +=
                sign * u.at[k / 3 % 3][k % 3] * ref_colours(in, ref_index(in.dims, end), k / 9)[k % 3];
    }
    return out;
}

static void vectors_and_spinors_follow_any_path(void)
{
    for (setting on = {.dims = DIMS}; next_setting(&on);) {
        const ref_field host = ref_random_gauge(DIMS, 1, 0.6), in = ref_noise(DIMS, 8, 2);
        lattask_field *gauge = upload(on, host), *vectors = make_vector(on, LATTASK_BOTH, 8),
                      *spinors = make_spinor(on, LATTASK_BOTH, 2);
        REQUIRE_OK(
            lattask_transport(vectors, gauge, upload(on, in), WINDING_LENGTH, WINDING, LATTASK_ANTIPERIODIC));
        CHECK_FIELDS_CLOSE(download(vectors, 8), transported(host, in, WINDING, -1), 50 * on.epsilon);
        REQUIRE_OK(lattask_transport(spinors, gauge, upload_spinors(on, in, LATTASK_BOTH), WINDING_LENGTH - 1,
                                     WINDING + 1, LATTASK_PERIODIC));
        CHECK_FIELDS_CLOSE(download(spinors, 8), transported(host, in, WINDING + 1, 1), 50 * on.epsilon);
        REQUIRE_OK(lattask_transport(vectors, NULL, upload(on, in), 1, (const int[]){-LATTASK_T},
                                     LATTASK_ANTIPERIODIC));
        CHECK_FIELDS_CLOSE(download(vectors, 8),
                           transported(ref_random_gauge(DIMS, 1, 0), in, (const int[]){-4, 0}, -1),
                           2 * on.epsilon);
    }
}

static void loops_are_the_traces_of_their_paths(void)
{
    static const int paths[][9] = {{1, 2, 3, -1, -2, -3}, {2, 2, 2, 2}, {-4, 3, 3, 4, 1, -3, -3, -1}};
    const setting on = make_setting(DIMS, 2, 3, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.3);
    lattask_field *gauge = upload(on, host);
    lattask_result *result = make_result(on);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int length = 0;
        while (paths[i][length] != 0)
            length++;
        REQUIRE_OK(lattask_loop_trace(gauge, length, paths[i], result));
        const double *found = wait_for(result, 2);
        CHECK_CLOSE(cabs(CMPLX(found[0], found[1]) - mean_trace(host, paths[i])), 0, 1e-14);
    }
}

/* The largest go all the way round. */
static void wilson_loops_are_the_planar_paths(void)
{
    enum { R = 4, T = 6 };
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.3);
    double loops[R][T];
    REQUIRE_OK(lattask_wilson_loops(upload(on, host), R, T, loops[0]));
    for (int k = 0; k < R * T; k++) {
        const int r = 1 + k / T, t = 1 + k % T;
        double expected = 0;
        for (int i = 1; i <= 3; i++) {
            int path[2 * (R + T) + 1] = {0};
            for (int place = 0; place < r + t; place++) {
                path[place] = place < r ? i : 4;
                path[r + t + place] = -path[place];
            }
            expected += creal(mean_trace(host, path)) / 3;
        }
        CHECK_CLOSE(loops[r - 1][t - 1], expected, 1e-14);
    }
}

static lattask_field *random_transformation(setting on)
{
    lattask_field *g = make_field(on, LATTASK_MATRIX, LATTASK_BOTH, 1);
    REQUIRE_OK(lattask_transport(g, upload(on, ref_random_gauge(on.dims, 7, 10)), NULL, 1,
                                 (const int[]){LATTASK_Y}, LATTASK_PERIODIC));
    return g;
}

/* Moving a field and transforming it can be done in either order. A loop's matrix is transformed on both
 * sides. */
static void transport_is_covariant_and_loops_are_invariant(void)
{
    static const int plaquette[] = {LATTASK_Z, LATTASK_T, -LATTASK_Z, -LATTASK_T};
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const ref_field host = ref_random_gauge(DIMS, 1, 0.3);
    lattask_field *gauge = upload(on, host), *g = random_transformation(on),
                  *in = upload_spinors(on, ref_noise(DIMS, 4, 2), LATTASK_BOTH);
    lattask_field *moved[2], *loop[2];
    double loops[2][3];
    for (int turn = 0; turn < 2; turn++) {
        REQUIRE_OK(lattask_transport(moved[turn] = make_spinor(on, LATTASK_BOTH, 1), gauge, in,
                                     WINDING_LENGTH, WINDING, LATTASK_ANTIPERIODIC));
        REQUIRE_OK(lattask_transport(loop[turn] = make_field(on, LATTASK_MATRIX, LATTASK_BOTH, 1), gauge,
                                     NULL, 4, plaquette, LATTASK_PERIODIC));
        REQUIRE_OK(lattask_action_loops(gauge, loops[turn]));
        lattask_field *const all[] = {gauge, in, moved[0], loop[0]};
        for (size_t i = 0; turn == 0 && i < COUNT_OF(all); i++)
            REQUIRE_OK(lattask_gauge_transform(all[i], g));
    }
    CHECK_FIELDS_CLOSE(download(moved[1], 4), download(moved[0], 4), 1e-13);
    CHECK_FIELDS_CLOSE(download(loop[1], 3), download(loop[0], 3), 1e-13);
    CHECK(ref_norm2(ref_combine(1, download(gauge, 0), -1, host)) > (double)host.volume);
    double planes[2];
    ref_plaquette(host, planes);
    CHECK_CLOSE(loops[0][0], (planes[0] + planes[1]) / 2, 1e-14);
    for (int k = 0; k < 3; k++)
        CHECK_CLOSE(loops[1][k], loops[0][k], 1e-14);
}

static void bad_paths_and_fields_are_refused(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on), *a = make_vector(on, LATTASK_BOTH, 1),
                  *b = make_vector(on, LATTASK_BOTH, 1);
    const lattask_status wrong = LATTASK_ERROR_ARGUMENT;
    const int *const x = (const int[]){LATTASK_X, 5};
    double loops[7];
    CHECK_FAILS(lattask_transport(a, gauge, b, 2, x, LATTASK_PERIODIC), wrong, "step 1 of the path is 5");
    CHECK_FAILS(lattask_transport(a, gauge, b, 0, x, LATTASK_PERIODIC), wrong, "length of the path");
    CHECK_FAILS(lattask_transport(a, gauge, a, 1, x, LATTASK_PERIODIC), wrong, "the same field");
    CHECK_FAILS(lattask_transport(a, gauge, NULL, 1, x, LATTASK_PERIODIC), wrong, "in is NULL");
    CHECK_FAILS(lattask_transport(a, gauge, make_vector(on, LATTASK_ODD, 1), 1, x, LATTASK_PERIODIC), wrong,
                "odd sites");
    CHECK_FAILS(lattask_transport(a, make_gauge(in_precision(on, LATTASK_SINGLE)), b, 1, x, LATTASK_PERIODIC),
                wrong, "precision");
    CHECK_FAILS(lattask_loop_trace(gauge, 1, x, make_result(on)), wrong, "not closed: it ends 1 along x");
    CHECK_FAILS(lattask_wilson_loops(gauge, 5, 1, loops), wrong,
                "5 steps along y is longer than the lattice");
    CHECK_FAILS(lattask_wilson_loops(gauge, 1, 7, loops), wrong, "7 steps along t");
    CHECK_FAILS(lattask_gauge_transform(a, gauge), wrong, "g is not a site matrix");
    CHECK_FAILS(
        lattask_gauge_transform(make_field(on, LATTASK_COMPLEX, LATTASK_BOTH, 1), random_transformation(on)),
        wrong, "neither vectors");
}

TEST_SUITE(TEST(vectors_and_spinors_follow_any_path), TEST(loops_are_the_traces_of_their_paths),
           TEST(wilson_loops_are_the_planar_paths), TEST(transport_is_covariant_and_loops_are_invariant),
           TEST(bad_paths_and_fields_are_refused))
