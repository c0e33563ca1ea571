/* Sizes past 32 bits, and what a call says where memory runs out. */
#include "tests/support/fixtures.h"

#include <stdlib.h>

static const int HUGE_DIMS[4] = {192, 192, 192, 384};

/* A spinor has 192 bytes on each of 2,717,908,992 sites. */
static void huge_spinors_are_refused_with_their_size(void)
{
    lattask_lattice *lattice = make_setting(HUGE_DIMS, 1, 1, LATTASK_DOUBLE).lattice;
    lattask_field *field = NULL;
    CHECK_FAILS(lattask_spinor_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, LATTASK_MAX_BATCH, &field),
                LATTASK_ERROR_MEMORY, "needs 50096.50 GB");
    CHECK_FAILS(lattask_spinor_create(lattice, LATTASK_SINGLE, LATTASK_ODD, LATTASK_MAX_BATCH, &field),
                LATTASK_ERROR_MEMORY, "needs 12524.12 GB");
    CHECK(field == NULL);
}

enum { WILSON, CLOVER, STAGGERED, ACTION_COUNT };

static lattask_cost pion_cost(const int dims[4], int action)
{
    const lattask_lattice *lattice = make_setting(dims, 1, 1, LATTASK_DOUBLE).lattice;
    const lattask_wilson_options wilson = wilson_options(0.12, action == CLOVER ? 1.2 : 0);
    lattask_cost cost = {0};
    REQUIRE_OK(action == STAGGERED
                   ? lattask_staggered_pion_cost(lattice, NULL, 1, &(double){0.1}, NULL, NULL, &cost)
                   : lattask_wilson_pion_cost(lattice, &wilson, NULL, NULL, &cost));
    return cost;
}

/* The three volumes are 0.9, 1.8 and 2.7 times 10^9. */
static void costs_grow_with_the_volume_past_32_bits(void)
{
    const int third[4] = {192, 192, 192, 128}, two_thirds[4] = {192, 192, 192, 256};
    for (int action = 0; action < ACTION_COUNT; action++) {
        const lattask_cost small = pion_cost(third, action), middle = pion_cost(two_thirds, action),
                           huge = pion_cost(HUGE_DIMS, action);
        const double source_and_solution = 2 * 2717908992.0 * (action == STAGGERED ? 3 * 48 : 12 * 192);
        test_context("action %d", action);
        CHECK(huge.bytes > source_and_solution && huge.bytes < 10 * source_and_solution);
        CHECK(middle.bytes > small.bytes && huge.bytes - middle.bytes == middle.bytes - small.bytes);
        CHECK_CLOSE(huge.seconds / small.seconds, 3, 0.09);
    }
}

static setting in_small_memory(void)
{
    static const int dims[4] = {8, 8, 8, 8};
    lattask_runtime_options options = test_runtime_options();
    options.devices = LATTASK_DEVICES_CPU;
    REQUIRE(setenv("STARPU_LIMIT_CPU_MEM", "96", 1) == 0);
    const lattask_status status = restart_test_runtime(&options);
    REQUIRE(unsetenv("STARPU_LIMIT_CPU_MEM") == 0);
    REQUIRE_OK(status);
    return make_setting(dims, 1, 1, LATTASK_DOUBLE);
}

static void free_field(void *field)
{
    lattask_field_free(field);
}

/* Leaves no room for twelve more spinors, which take 9.44 MB, as 48 vectors do. */
static void fill_memory(setting on)
{
    lattask_field *field = NULL;
    while (lattask_spinor_create(on.lattice, LATTASK_DOUBLE, LATTASK_BOTH, 12, &field) == LATTASK_OK)
        defer(free_field, field);
}

static void a_solve_that_runs_out_of_memory_names_the_size(void)
{
    const setting on = in_small_memory();
    lattask_solve_report reports[48];
    for (int action = 0; action < ACTION_COUNT; action++) {
        const size_t mark = defer_mark();
        const bool staggered = action == STAGGERED;
        lattask_staggered *links =
            staggered ? make_links(make_gauge(on), action_options(LATTASK_NAIVE)) : NULL;
        lattask_wilson *wilson =
            staggered ? NULL : make_wilson(make_gauge(on), wilson_options(0.1, action == CLOVER));
        lattask_field *x = staggered ? make_vector(on, LATTASK_BOTH, 48) : make_spinor(on, LATTASK_BOTH, 12),
                      *b = staggered ? make_vector(on, LATTASK_BOTH, 48) : make_spinor(on, LATTASK_BOTH, 12);
        test_context("action %d", action);
        REQUIRE_OK(lattask_point_source(b, (const int[4]){0}));
        fill_memory(on);
        CHECK_FAILS(staggered ? lattask_staggered_solve(links, 0.1, x, b, NULL, reports)
                              : lattask_wilson_solve(wilson, x, b, NULL, reports),
                    LATTASK_ERROR_MEMORY, "needs 9.44 MB");
        release_to(mark);
    }
}

static void a_propagator_that_does_not_fit_names_its_size(void)
{
    const setting on = in_small_memory();
    lattask_field *spinors = make_spinor(on, LATTASK_BOTH, 12);
    const char *path = scratch_path("propagator");
    lattask_propagator read;
    REQUIRE_OK(lattask_propagator_write(&(lattask_propagator){spinors, spinors, 0, 12}, path, 32, NULL));
    fill_memory(on);
    CHECK_FAILS(lattask_propagator_read(path, on.lattice, &read), LATTASK_ERROR_MEMORY, "needs 9.44 MB");
    CHECK(read.source == NULL && read.solution == NULL);
}

TEST_SUITE(TEST(huge_spinors_are_refused_with_their_size), TEST(costs_grow_with_the_volume_past_32_bits),
           TEST(a_solve_that_runs_out_of_memory_names_the_size),
           TEST(a_propagator_that_does_not_fit_names_its_size))
