/* Sequential sources against dense spin matrices and libm's phases. */
#include "tests/reference/wilson.h"
#include "tests/support/fixtures.h"

#include <math.h>

enum { SLICE = 3 };

static const int DIMS[4] = {4, 6, 8, 4}, MOMENTUM[3] = {1, -2, 11};

/* The field on that slice, times the wave and -1 to the sum of the coordinates among `signs`. */
static ref_field on_slice(ref_field in, int signs)
{
    const ref_field out = ref_zero(in.dims, in.batch);
    for (size_t i = 0; i < in.volume; i++) {
        const ref_site site = ref_site_at(in.dims, i);
        double complex factor = site.x[3] == SLICE;
        for (int mu = 0; mu < 4; mu++)
            factor *= (signs >> mu & site.x[mu] & 1 ? -1 : 1) *
                      (mu < 3 ? cexp(2 * M_PI * I * (MOMENTUM[mu] * site.x[mu] % DIMS[mu]) / DIMS[mu]) : 1);
        for (int k = 0; k < 3 * in.batch; k++)
            ref_colours(out, i, k / 3)[k % 3] = factor * ref_colours(in, i, k / 3)[k % 3];
    }
    return out;
}

static void every_gamma_and_sign_matches_the_reference(void)
{
    const setting cut = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const ref_field in = ref_noise(DIMS, 4, 1);
    for (int gamma = 0; gamma <= LATTASK_GAMMA_5; gamma++) {
        const setting on = in_precision(cut, gamma % 3 ? LATTASK_DOUBLE : LATTASK_SINGLE);
        lattask_field *vectors = make_vector(on, LATTASK_BOTH, 4),
                      *spinor = upload_spinors(on, in, LATTASK_BOTH);
        test_context("gamma %d", gamma);
        REQUIRE_OK(lattask_sequential_source(vectors, upload(on, in), SLICE, gamma, MOMENTUM));
        CHECK_FIELDS_CLOSE(download(vectors, 4), on_slice(in, gamma), 32 * on.epsilon);
        REQUIRE_OK(lattask_sequential_source(spinor, spinor, SLICE, gamma, MOMENTUM));
        CHECK_FIELDS_CLOSE(download(spinor, 4), on_slice(ref_spin_times(ref_gamma(gamma), in), 0),
                           32 * on.epsilon);
    }
}

static void bad_arguments_are_refused(void)
{
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    lattask_field *vector = make_vector(on, LATTASK_BOTH, 1),
                  *half = make_vector(in_precision(on, LATTASK_HALF), LATTASK_BOTH, 1);
    CHECK_FAILS(lattask_sequential_source(vector, vector, 4, 0, NULL), LATTASK_ERROR_ARGUMENT, "t = 4");
    CHECK_FAILS(lattask_sequential_source(vector, vector, 0, 16, NULL), LATTASK_ERROR_ARGUMENT,
                "gamma is 16");
    CHECK_FAILS(lattask_sequential_source(vector, make_spinor(on, LATTASK_BOTH, 1), 0, 0, NULL),
                LATTASK_ERROR_ARGUMENT, "in is");
    CHECK_FAILS(lattask_sequential_source(vector, make_vector(on, LATTASK_ODD, 1), 0, 0, NULL),
                LATTASK_ERROR_ARGUMENT, "odd sites");
    CHECK_FAILS(lattask_sequential_source(half, half, 0, 0, NULL), LATTASK_ERROR_ARGUMENT,
                "double or single");
}

TEST_SUITE(TEST(every_gamma_and_sign_matches_the_reference), TEST(bad_arguments_are_refused))
