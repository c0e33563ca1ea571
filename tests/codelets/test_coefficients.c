/* Arithmetic on each member's sums, against C's complex numbers. */
#include "tests/support/fixtures.h"

#include <math.h>

enum { MEMBERS = 3 };
static const int dims[4] = {4, 4, 4, 4};

static lattask_result *holding(setting on, const double complex values[MEMBERS])
{
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_coefficients(result, MEMBERS, (const double *)values));
    return result;
}

static void complex_values_multiply_and_divide(void)
{
    const setting on = make_setting(dims, 1, 2, LATTASK_DOUBLE);
    const double complex a[MEMBERS] = {CMPLX(1, 2), CMPLX(-3, 0.5), CMPLX(1e-100, 0)},
                         b[MEMBERS] = {CMPLX(0, -2), CMPLX(7, 1), CMPLX(1e-200, 1e-200)};
    lattask_result *out = make_result(on);
    for (lattask_calculation operation = LATTASK_PRODUCT; operation <= LATTASK_RECIPROCAL; operation++) {
        REQUIRE_OK(lattask_calculate(out, operation, holding(on, a), holding(on, b)));
        const double *found = wait_for(out, 2 * (size_t)MEMBERS);
        for (size_t k = 0; k < MEMBERS; k++) {
            const double complex expected[] = {a[k] * b[k], a[k] / b[k], 1 / a[k]};
            CHECK_CLOSE(cabs(CMPLX(found[2 * k], found[2 * k + 1]) / expected[operation] - 1), 0, 1e-15);
        }
    }
}

static void a_real_quotient_has_the_hosts_bits_and_scales_a_field(void)
{
    const setting on = make_setting(dims, 2, 1, LATTASK_DOUBLE);
    lattask_field *x = upload(on, ref_noise(dims, MEMBERS, 1)), *y = upload(on, ref_noise(dims, MEMBERS, 2));
    lattask_result *norm = make_result(on), *dot = make_result(on), *part = make_result(on),
                   *ratio = make_result(on);
    REQUIRE_OK(lattask_norm2(x, norm));
    REQUIRE_OK(lattask_dot(x, y, dot));
    REQUIRE_OK(lattask_calculate(part, LATTASK_REAL_PART, dot, NULL));
    REQUIRE_OK(lattask_calculate(ratio, LATTASK_QUOTIENT, part, norm));
    const double *norms = wait_for(norm, MEMBERS), *dots = wait_for(dot, 2 * (size_t)MEMBERS),
                 *ratios = wait_for(ratio, MEMBERS);
    const lattask_pass pass = {
        .out = y, .terms = {{.x = y, .re = 1}, {x, -1, 0, ratio}}, .dot = {x, y}, .result = dot};
    REQUIRE_OK(lattask_combine(&pass));
    const double *left = wait_for(dot, 2 * (size_t)MEMBERS);
    for (size_t k = 0; k < MEMBERS; k++) {
        CHECK_CLOSE(ratios[k], dots[2 * k] / norms[k], 0);
        CHECK_CLOSE(left[2 * k], 0, 1e-12);
    }
}

static void bad_operands_are_refused(void)
{
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    lattask_result *three = holding(on, (const double complex[MEMBERS]){0}), *one = make_result(on),
                   *out = make_result(on);
    CHECK_FAILS(lattask_calculate(out, LATTASK_PRODUCT, three, one), LATTASK_ERROR_ARGUMENT,
                "no norm or dot");
    CHECK_FAILS(lattask_coefficients(one, 1, (const double[]){0, NAN}), LATTASK_ERROR_ARGUMENT, "finite");
    REQUIRE_OK(lattask_coefficients(one, 1, (const double[]){1, 0}));
    CHECK_FAILS(lattask_calculate(out, LATTASK_PRODUCT, three, one), LATTASK_ERROR_ARGUMENT, "3 and 1");
    CHECK_FAILS(lattask_calculate(one, LATTASK_REAL_PART, one, NULL), LATTASK_ERROR_ARGUMENT,
                "that it reads");
}

TEST_SUITE(TEST(complex_values_multiply_and_divide),
           TEST(a_real_quotient_has_the_hosts_bits_and_scales_a_field), TEST(bad_operands_are_refused))
