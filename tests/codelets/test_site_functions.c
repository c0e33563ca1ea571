/* The series and the random numbers inside site functions, which no lattice of a testable size exposes. */
#include "tests/support/harness.h"

#define LT_BITS 64
#include "codelets/site/random.h"
#include "codelets/site/series.h"

static void the_logarithm_is_right_to_rounding(void)
{
    for (int step = 0; step <= 4000; step++) {
        const double x = exp2(-63.0 * step / 4000);
        CHECK_CLOSE(logarithm(x), log(x), 4 * DBL_EPSILON * fabs(log(x)));
    }
}

static void the_phase_is_right_to_rounding(void)
{
    for (int step = -1000; step <= 1000; step++) {
        const double turns = step / 2000.0;
        CHECK_CLOSE(unit_phase(turns).re, cos(2 * M_PI * turns), 8 * DBL_EPSILON);
        CHECK_CLOSE(unit_phase(turns).im, sin(2 * M_PI * turns), 8 * DBL_EPSILON);
        const cplx z = make_cplx(3 * cos(2 * M_PI * turns), 3 * sin(2 * M_PI * turns));
        CHECK_CLOSE(turns_of(z), turns, 2 * DBL_EPSILON);
    }
}

/* A time slice of this lattice has 2^32 sites. */
static double first_draw_on_slice(int t, uint32_t use, int64_t *position)
{
    const struct lt_launch launch = {.tile = {.dims = {4096, 4096, 256, 4096}, .t_origin = t}};
    const struct site site = {.launch = &launch, .x = 5, .y = 7};
    double draws[4];
    draw_uniform(draws, &site, (struct random_stream){.seed = 1, .use = use}, 0);
    *position = site_number(&site, 0);
    return draws[0];
}

static void sites_far_apart_have_their_own_streams(void)
{
    const int slices[] = {0, 1, 2, 4095};
    double draws[2 * COUNT_OF(slices)];
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        int64_t position = 0;
        draws[i] = first_draw_on_slice(slices[i / 2], (uint32_t)(i % 2), &position);
        CHECK(position == slices[i / 2] * (INT64_C(1) << 32) + 7 * 4096 + 5);
        for (size_t j = 0; j < i; j++)
            CHECK(draws[i] != draws[j]);
    }
}

TEST_SUITE(TEST(the_logarithm_is_right_to_rounding), TEST(the_phase_is_right_to_rounding),
           TEST(sites_far_apart_have_their_own_streams))
