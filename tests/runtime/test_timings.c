/* Measured rates: they follow earlier runs, and a slow task or a slow run leaves no mark. Most times are made
 * up. */
#include "tests/support/fixtures.h"

#include "runtime/instance/runtime.h"
#include "runtime/lattice/scope.h"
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

/* Whether a run of long sums under such a gate corrects the next. */
static bool is_timed(bool is_open)
{
    set_variable("XDG_CACHE_HOME", scratch_folder());
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = LATTASK_DEVICES_CPU;
    options.threads = 1;
    options.fuse = false;
    lattask_runtime *runtime = NULL;
    lattask_lattice *lattice = NULL;
    lattask_field *zero = NULL, *large = NULL;
    lattask_result *closed = NULL, *norm = NULL;
    REQUIRE_OK(lattask_start(&options, &runtime));
    REQUIRE_OK(lattask_lattice_create(runtime, (const int[]){8, 8, 8, 16}, (const int[]){1, 1}, &lattice));
    REQUIRE_OK(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &zero));
    REQUIRE_OK(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 12, &large));
    REQUIRE_OK(lattask_result_create(lattice, &closed));
    REQUIRE_OK(lattask_result_create(lattice, &norm));
    REQUIRE_OK(lattask_norm2(zero, closed));
    const struct lt_scope outer = lt_enter_scope(lattice, is_open ? NULL : closed);
    for (int i = 0; i < 10; i++)
        REQUIRE_OK(lattask_norm2(large, norm));
    lt_leave_scope(lattice, outer);
    lattask_result_free(norm);
    lattask_result_free(closed);
    lattask_field_free(large);
    lattask_field_free(zero);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    REQUIRE_OK(lattask_start(&options, &runtime));
    const bool is_corrected = runtime->machine.cpu.corrections[LT_BY_MEMORY].scale > 0;
    lattask_stop(runtime);
    return is_corrected;
}

static void a_core_times_only_tasks_that_do_their_work(void)
{
    CHECK(!is_timed(false));
    CHECK(is_timed(true));
}

TEST_SUITE(TEST(a_core_times_only_tasks_that_do_their_work), TEST(the_model_stands_until_runs_agree),
           TEST(a_slow_run_leaves_no_mark), TEST(tasks_that_a_solver_skips_at_the_end_leave_no_mark),
           TEST(the_curve_joins_the_lengths_and_ends_with_them))
