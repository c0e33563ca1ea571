/* The jackknife, against errors that are known in closed form. */
#include "tests/support/harness.h"

#include <math.h>

static const double SAMPLES[] = {1, 2, 2, 4, 3, 6, 4, 8, 10, 20};

static void the_error_of_a_mean_is_the_standard_one(void)
{
    double values[2], errors[2];
    REQUIRE_OK(lattask_jackknife(SAMPLES, 5, 2, NULL, values, errors));
    CHECK(values[0] == 4 && values[1] == 8);
    CHECK_CLOSE(errors[0], sqrt(50.0 / (5 * 4)), 1e-14);
    CHECK_CLOSE(errors[1], 2 * errors[0], 1e-14);
}

static void the_last_bin_takes_the_rest(void)
{
    double values[2], errors[2];
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.bin = 2;
    REQUIRE_OK(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors));
    CHECK_CLOSE(errors[0], (17.0 / 3 - 1.5) / 2, 1e-14);
    options.bin = 3;
    REQUIRE_OK(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors));
    CHECK(values[0] == 4 && isnan(errors[0]));
    REQUIRE_OK(lattask_jackknife(SAMPLES, 0, 2, NULL, values, errors));
    CHECK(isnan(values[0]) && isnan(errors[0]));
}

static lattask_status ratio_sum_and_root(void *context, const double *means, size_t columns, double *values)
{
    int *calls_left = context;
    values[0] = means[columns - 1] / means[0];
    values[1] = means[0] + means[1];
    values[2] = sqrt(means[0] - 3);
    return --*calls_left < 0 ? LATTASK_ERROR_NUMERIC : LATTASK_OK;
}

static void a_function_sees_the_correlations(void)
{
    double values[3], errors[3];
    int calls_left = 6;
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.value_count = 3;
    options.function = ratio_sum_and_root;
    options.context = &calls_left;
    REQUIRE_OK(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors));
    CHECK(values[0] == 2 && values[1] == 12 && values[2] == 1);
    CHECK_CLOSE(errors[0], 0, 1e-14);
    CHECK_CLOSE(errors[1], 3 * sqrt(2.5), 1e-14);
    CHECK(isnan(errors[2]));

    calls_left = 2;
    CHECK(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors) == LATTASK_ERROR_NUMERIC &&
          calls_left == -1);
}

static void bad_arguments_are_refused(void)
{
    double values[3], errors[3];
    lattask_jackknife_options options = LATTASK_JACKKNIFE_OPTIONS;
    options.value_count = 3;
    CHECK_FAILS(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors), LATTASK_ERROR_ARGUMENT,
                "without a function");
    options.bin = 0;
    CHECK_FAILS(lattask_jackknife(SAMPLES, 5, 2, &options, values, errors), LATTASK_ERROR_ARGUMENT,
                "the bin is 0");
    CHECK_FAILS(lattask_jackknife(SAMPLES, 5, 0, NULL, values, errors), LATTASK_ERROR_ARGUMENT, "0 columns");
    CHECK_FAILS(lattask_jackknife(SAMPLES, 5, 2, NULL, values, NULL), LATTASK_ERROR_ARGUMENT,
                "errors is NULL");
    CHECK_FAILS(lattask_jackknife(NULL, 5, 2, NULL, values, errors), LATTASK_ERROR_ARGUMENT,
                "samples is NULL");
    REQUIRE_OK(lattask_jackknife(NULL, 0, 2, NULL, values, errors));
    CHECK(isnan(values[1]) && isnan(errors[1]));
}

TEST_SUITE(TEST(the_error_of_a_mean_is_the_standard_one), TEST(the_last_bin_takes_the_rest),
           TEST(a_function_sees_the_correlations), TEST(bad_arguments_are_refused))
