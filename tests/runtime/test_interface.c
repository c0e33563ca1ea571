/* What a compiled program relies on. A struct that begins with `size`, or that only the library makes, may
 * gain members; the others are closed. One with `size` must not end in padding, or a later member could lie
 * there. */
#include "tests/support/fixtures.h"

typedef struct layout {
    const char *name;
    size_t last, end, size; /* of its last released member, and of the whole */
    size_t released_last, released_size;
    enum { CLOSED, SIZED, MADE_BY_LIBRARY } kind;
} layout;

#define LAYOUT(kind, type, member, offset, size)                                                             \
    {                                                                                                        \
#type, offsetof(type, member), offsetof(type, member) + sizeof(((type *)0)->member), sizeof(type),   \
            offset, size, kind                                                                               \
    }

static void structs_keep_their_layout(void)
{
    // NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers
    static const layout layouts[] = {
        LAYOUT(CLOSED, lattask_term, each, 24, 32),
        LAYOUT(CLOSED, lattask_pass, result, 232, 240),
        LAYOUT(MADE_BY_LIBRARY, lattask_tile, arguments, 32, 40),
        LAYOUT(SIZED, lattask_codelet_call, result, 96, 104),
        LAYOUT(CLOSED, lattask_cost, seconds, 16, 24),
        LAYOUT(MADE_BY_LIBRARY, lattask_field_info, member_reals, 12, 16),
        LAYOUT(SIZED, lattask_unitarize_options, tolerance, 24, 32),
        LAYOUT(CLOSED, lattask_checksum, value, 8, 16),
        LAYOUT(MADE_BY_LIBRARY, lattask_gauge_file_info, logical_name, 72, 80),
        LAYOUT(SIZED, lattask_gauge_read_options, reserved, 10, 16),
        LAYOUT(SIZED, lattask_gauge_write_options, logical_name, 16, 24),
        LAYOUT(SIZED, lattask_node, seconds, 80, 88),
        LAYOUT(SIZED, lattask_job, reserved, 41, 48),
        LAYOUT(SIZED, lattask_job_place, reserved, 20, 24),
        LAYOUT(SIZED, lattask_graph_options, core_bytes, 24, 32),
        LAYOUT(SIZED, lattask_hadron_options, gauge, 48, 56),
        LAYOUT(SIZED, lattask_layout, reserved, 68, 72),
        LAYOUT(SIZED, lattask_worker, flops_per_second, 32, 40),
        LAYOUT(SIZED, lattask_memory, bytes, 16, 24),
        LAYOUT(SIZED, lattask_home, worker, 28, 32),
        LAYOUT(SIZED, lattask_operator_definition, context, 48, 56),
        LAYOUT(MADE_BY_LIBRARY, lattask_product, overlap, 40, 48),
        LAYOUT(SIZED, lattask_pion_options, keep_context, 56, 64),
        LAYOUT(CLOSED, lattask_propagator, count, 20, 24),
        LAYOUT(SIZED, lattask_runtime_options, reserved, 73, 80),
        LAYOUT(MADE_BY_LIBRARY, lattask_runtime_info, bytes, 96, 104),
        LAYOUT(SIZED, lattask_smear_options, reserved, 60, 64),
        LAYOUT(SIZED, lattask_solve_options, reserved, 60, 64),
        LAYOUT(CLOSED, lattask_solve_report, relative_residual, 16, 64),
        LAYOUT(SIZED, lattask_staggered_options, reserved, 36, 40),
        LAYOUT(MADE_BY_LIBRARY, lattask_traced_task, after, 80, 88),
        LAYOUT(MADE_BY_LIBRARY, lattask_traced_transfer, end, 32, 40),
        LAYOUT(MADE_BY_LIBRARY, lattask_trace_info, bytes_moved, 24, 32),
        LAYOUT(SIZED, lattask_wilson_options, link_reals, 28, 32),
    };
    // NOLINTEND(bugprone-sizeof-expression)
    if (sizeof(void *) != 8)
        skip_test("the sizes are those of 64-bit machines");
    for (const layout *one = layouts; one < layouts + COUNT_OF(layouts); one++) {
        test_context("%s", one->name);
        CHECK(one->last == one->released_last);
        CHECK(one->kind == CLOSED ? one->size == one->released_size : one->size >= one->released_size);
        CHECK(one->kind != SIZED || one->end == one->released_size);
    }
}

static void things_describe_themselves(void)
{
    const setting on = make_setting((int[]){4, 4, 4, 4}, 1, 1, LATTASK_SINGLE);
    const lattask_field_info *spinor = lattask_field_describe(make_spinor(on, LATTASK_ODD, 5)),
                             *gauge = lattask_field_describe(make_gauge(on));
    CHECK(spinor->precision == LATTASK_SINGLE && spinor->parity == LATTASK_ODD);
    CHECK(spinor->batch == 5 && spinor->member_reals == 24);
    CHECK(gauge->parity == LATTASK_BOTH && gauge->batch == 4 && gauge->member_reals == 18);
    CHECK(lattask_worker_describe(test_runtime(), 0, &(lattask_worker){.size = sizeof(lattask_worker)}));
    CHECK(!lattask_worker_describe(test_runtime(), 0, &(lattask_worker){0}));
}

static void options_of_an_earlier_header_get_defaults(void)
{
    lattask_runtime_options options = test_runtime_options();
    stop_test_runtime();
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

TEST_SUITE(TEST(structs_keep_their_layout), TEST(things_describe_themselves),
           TEST(options_of_an_earlier_header_get_defaults), TEST(the_library_is_of_its_headers_version))
