/* Sums that a GPU's task hands straight to the thread that waits for them. */
#include "tests/mock/mock.h"
#include "tests/support/fixtures.h"
#include "tests/support/stall.h"

static const int dims[4] = {4, 4, 4, 4};

static double value_of(lattask_result *result)
{
    double value = 0;
    REQUIRE_OK(lattask_result_wait(result, &value, 1));
    return value;
}

static lattask_result *start_norm(setting on, lattask_field *x)
{
    lattask_result *result = make_result(on);
    REQUIRE_OK(lattask_norm2(x, result));
    return result;
}

static void mailed_sums_are_the_fetched_ones(void)
{
    REQUIRE_OK(restart_test_runtime(NULL));
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    lattask_field *x = upload(on, ref_noise(dims, 1, 1));
    for (int round = 0; round < 20; round++) {
        REQUIRE_OK(lattask_scale(1.5, x));
        lattask_result *norm = start_norm(on, x);
        const int64_t before = mock_counts.mails;
        const double mailed = value_of(norm);
        CHECK(mailed > 0 && mailed == value_of(norm)); /* whose task is no longer open */
        CHECK(mock_counts.mails == before + 1);
    }
}

static bool gives_up(void *unused)
{
    (void)unused;
    return true;
}

static void the_mail_of_an_abandoned_wait_misleads_nobody(void)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.threads = 1;
    REQUIRE_OK(restart_test_runtime(&options));
    const setting on = make_setting(dims, 1, 1, LATTASK_DOUBLE);
    lattask_field *x = upload(on, ref_noise(dims, 1, 1)), *y = upload(on, ref_noise(dims, 1, 2));
    const double x2 = value_of(start_norm(on, x)), y2 = value_of(start_norm(on, y));
    hold_up(x);

    lattask_result *late = start_norm(on, x);
    lattask_watch(gives_up, NULL);
    CHECK_FAILS(lattask_result_wait(late, &(double){0}, 1), LATTASK_ERROR_INTERRUPTED, "given up");
    lattask_watch(NULL, NULL);
    const int64_t before = mock_counts.mails;
    CHECK(value_of(start_norm(on, y)) == y2);
    CHECK(mock_counts.mails == before);
    may_go_on = true;
    CHECK(value_of(late) == x2);
    CHECK(value_of(start_norm(on, y)) == y2);
}

TEST_SUITE(TEST(mailed_sums_are_the_fetched_ones), TEST(the_mail_of_an_abandoned_wait_misleads_nobody))
