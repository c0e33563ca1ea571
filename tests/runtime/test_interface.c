/* What a compiled program relies on. A struct that begins with `size`, or that only the library makes, may
 * gain members, which must start past its old size, since its padding holds anything. The others are closed.
 */
#include "tests/support/harness.h"

typedef struct layout {
    const char *name;
    size_t last, size;
    size_t released_last, released_size;
    bool grows;
} layout;

#define GROWS(type, member, offset, size)                                                                    \
    {                                                                                                        \
#type, offsetof(type, member), sizeof(type), offset, size, true                                      \
    }
#define CLOSED(type, member, offset, size)                                                                   \
    {                                                                                                        \
#type, offsetof(type, member), sizeof(type), offset, size, false                                     \
    }

static void structs_keep_their_layout(void)
{
    static const layout layouts[] = {
        CLOSED(lattask_term, each, 24, 32),
        CLOSED(lattask_pass, result, 232, 240),
        GROWS(lattask_tile, arguments, 32, 40),
        GROWS(lattask_codelet_call, result, 96, 104),
        CLOSED(lattask_cost, seconds, 16, 24),
        GROWS(lattask_unitarize_options, tolerance, 24, 32),
        CLOSED(lattask_checksum, value, 8, 16),
        GROWS(lattask_gauge_file_info, logical_name, 72, 80),
        GROWS(lattask_gauge_read_options, ignore_checksum, 9, 16),
        GROWS(lattask_gauge_write_options, logical_name, 16, 24),
        GROWS(lattask_node, kept_bytes, 56, 64),
        GROWS(lattask_graph_options, bytes, 16, 24),
        GROWS(lattask_hadron_options, gauge, 48, 56),
        GROWS(lattask_layout, extent, 52, 72),
        GROWS(lattask_worker, flops_per_second, 32, 40),
        GROWS(lattask_memory, bytes, 16, 24),
        GROWS(lattask_home, worker, 28, 32),
        GROWS(lattask_pion_options, keep_context, 56, 64),
        CLOSED(lattask_propagator, count, 20, 24),
        GROWS(lattask_runtime_options, ranks_apart, 72, 80),
        GROWS(lattask_runtime_info, bytes, 96, 104),
        GROWS(lattask_smear_options, projection, 56, 64),
        GROWS(lattask_solve_options, solver, 56, 64),
        CLOSED(lattask_solve_report, relative_residual, 16, 24),
        GROWS(lattask_staggered_options, link_reals, 32, 40),
        GROWS(lattask_traced_task, after, 80, 88),
        GROWS(lattask_traced_transfer, end, 32, 40),
        GROWS(lattask_trace_info, bytes_moved, 24, 32),
        GROWS(lattask_wilson_options, link_reals, 28, 32),
    };
    if (sizeof(void *) != 8)
        skip_test("the sizes are those of 64-bit machines");
    for (const layout *one = layouts; one < layouts + COUNT_OF(layouts); one++)
        CHECK_THAT(one->last == one->released_last &&
                       (one->grows ? one->size >= one->released_size : one->size == one->released_size),
                   "%s has its last released member at %zu of %zu bytes", one->name, one->last, one->size);
}

static void options_of_an_earlier_header_get_defaults(void)
{
    lattask_runtime_options options = test_runtime_options();
    options.size = offsetof(lattask_runtime_options, streams);
    options.streams = -1;
    REQUIRE_OK(restart_test_runtime(&options));
    options.size = sizeof options + sizeof(double);
    CHECK_FAILS(restart_test_runtime(&options), LATTASK_ERROR_ARGUMENT, "options");
}

static void the_library_is_of_its_headers_version(void)
{
    CHECK_CONTAINS(lattask_version(), test_format("%d.%d.%d", LATTASK_VERSION_MAJOR, LATTASK_VERSION_MINOR,
                                                  LATTASK_VERSION_PATCH));
}

TEST_SUITE(TEST(structs_keep_their_layout), TEST(options_of_an_earlier_header_get_defaults),
           TEST(the_library_is_of_its_headers_version))
