/* The series and the random numbers inside site functions, which no lattice of a testable size exposes. */
#include "tests/reference/field.h"
#include "tests/support/harness.h"

#define LT_BITS 64
#include "codelets/site/random.h"
#include <lattask/site/exponential.h>
#include <lattask/site/series.h>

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

static void check_exponential(ref_matrix x)
{
    matrix m;
    for (int k = 0; k < ELEMENTS; k++)
        m.e[k] = make_cplx(creal(x.at[k / 3][k % 3]), cimag(x.at[k / 3][k % 3]));
    m = exponential(generator_of(m));
    ref_matrix found;
    for (int k = 0; k < ELEMENTS; k++)
        found.at[k / 3][k % 3] = m.e[k].re + I * m.e[k].im;
    CHECK_CLOSE(ref_distance(found, ref_exponential(x)), 0, 1e-14);
}

static void the_exponential_is_right_at_equal_eigenvalues(void)
{
    uint64_t state = 1;
    check_exponential(ref_diagonal(0, 0, 0));
    for (int step = 0; step < 2000; step++) {
        const double s = (step % 2 ? -3 : 3) * pow(1e-12 / 3, pow(step / 1999.0, 3));
        const ref_matrix g = ref_random_su3(&state, 5);
        test_context("s = %g", s);
        const ref_matrix spectra[] = {ref_diagonal(I * s, I * s, -2 * I * s), ref_diagonal(I * s, 0, -I * s),
                                      ref_diagonal(0.7 * I * s, I * s, -1.7 * I * s)};
        for (size_t i = 0; i < COUNT_OF(spectra); i++) {
            check_exponential(spectra[i]);
            check_exponential(
                ref_traceless_antihermitian(ref_product(ref_product(g, spectra[i]), ref_dagger(g))));
        }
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
           TEST(the_exponential_is_right_at_equal_eigenvalues), TEST(sites_far_apart_have_their_own_streams))
