/* Measured rates: they follow earlier runs, and a slow task or a slow run leaves no mark. The times are made
 * up. */
#include "tests/support/fixtures.h"

#include "runtime/instance/runtime.h"
#include "runtime/machine/timings.h"

#include <math.h>

static const struct lt_rates plain = {.bytes = 1e9, .double_flops = 1e10, .single_flops = 1e10};

static struct lt_timings *open_timings(const char *name)
{
    test_runtime();
    set_variable("XDG_CACHE_HOME", scratch_folder());
    struct lt_timings *timings = lt_timings_open(name, 0);
    REQUIRE(timings != NULL);
    return timings;
}

/* Steps of 10 microseconds take `small` times as long as predicted, and those of 10 ms `large` times. One
 * task in five stalls. */
static void record_run(const char *name, double small, double large)
{
    struct lt_timings *timings = open_timings(name);
    for (int task = 0; task < 50; task++) {
        const double stall = task % 5 == 0 ? 1000 : 1;
        lt_timings_add(timings, (struct lt_prediction){1e-3, 100, LT_BY_MEMORY}, 1e-3 * small * stall);
        lt_timings_add(timings, (struct lt_prediction){2e-2, 2, LT_BY_MEMORY}, 2e-2 * large * stall);
    }
    lt_timings_close(timings);
}

/* On a step that is predicted to take so long. */
static double factor_for(const char *name, double seconds, enum lt_bound bound)
{
    struct lt_timings *timings = open_timings(name);
    struct lt_rates rates = plain;
    lt_timings_fit(timings, test_runtime()->machine.cores[0], &rates);
    lt_timings_close(timings);
    const double flops = bound == LT_BY_ARITHMETIC ? seconds * plain.double_flops : 0,
                 bytes = bound == LT_BY_MEMORY ? seconds * plain.bytes : 0;
    return lt_expect_seconds(&rates, flops, bytes, LATTASK_DOUBLE) / seconds;
}

static bool is_near(double found, double expected, double share)
{
    return fabs(found / expected - 1) < share;
}

static void the_model_stands_until_runs_agree(void)
{
    CHECK(is_near(factor_for("agreeing", 1e-3, LT_BY_MEMORY), 1, 1e-12));
    record_run("agreeing", 3, 3);
    CHECK(is_near(factor_for("agreeing", 1e-3, LT_BY_MEMORY), 1, 1e-3));
    record_run("agreeing", 3, 3);
    CHECK(is_near(factor_for("agreeing", 1e-3, LT_BY_MEMORY), 3, 1e-3));
    CHECK(is_near(factor_for("agreeing", 1e-3, LT_BY_ARITHMETIC), 1, 1e-12));
    CHECK(is_near(factor_for("another", 1e-3, LT_BY_MEMORY), 1, 1e-12));
}

static void a_slow_run_leaves_no_mark(void)
{
    record_run("disturbed", 0.5, 0.5);
    record_run("disturbed", 0.5, 0.5);
    record_run("disturbed", 400, 400);
    CHECK(is_near(factor_for("disturbed", 1e-3, LT_BY_MEMORY), 0.5, 1e-3));
    for (int run = 0; run < 3; run++)
        record_run("disturbed", 2, 2);
    CHECK(is_near(factor_for("disturbed", 1e-3, LT_BY_MEMORY), 2, 1e-3));
}

static void tasks_that_a_solver_skips_at_the_end_leave_no_mark(void)
{
    for (int run = 0; run < 2; run++) {
        struct lt_timings *timings = open_timings("converging");
        for (int task = 0; task < 300; task++)
            lt_timings_add(timings, (struct lt_prediction){1e-3, 1, LT_BY_MEMORY}, task < 240 ? 2e-3 : 3e-6);
        lt_timings_close(timings);
    }
    CHECK(is_near(factor_for("converging", 1e-3, LT_BY_MEMORY), 2, 1e-3));
}

static void the_curve_joins_the_lengths_and_ends_with_them(void)
{
    record_run("sloping", 8, 2);
    record_run("sloping", 8, 2);
    CHECK(is_near(factor_for("sloping", 1e-5, LT_BY_MEMORY), 8, 0.1));
    CHECK(is_near(factor_for("sloping", 2.56e-4, LT_BY_MEMORY), 4, 0.01));
    CHECK(is_near(factor_for("sloping", 1e-2, LT_BY_MEMORY), 2, 0.1));
    CHECK(is_near(factor_for("sloping", 100, LT_BY_MEMORY), factor_for("sloping", 0.1, LT_BY_MEMORY), 1e-12));
}

TEST_SUITE(TEST(the_model_stands_until_runs_agree), TEST(a_slow_run_leaves_no_mark),
           TEST(tasks_that_a_solver_skips_at_the_end_leave_no_mark),
           TEST(the_curve_joins_the_lengths_and_ends_with_them))
