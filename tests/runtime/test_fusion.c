/* Freeing a temporary does not end the task that operations are being fused into, and costs no memory. */
#include "runtime/lattice/field.h"
#include "tests/support/fixtures.h"

/* So small that all of a test's steps fit the first and shortest task. */
static const int DIMS[4] = {4, 4, 4, 4};

static setting start_traced(bool fuse)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = LATTASK_DEVICES_CPU;
    options.trace = true;
    options.fuse = fuse;
    REQUIRE_OK(restart_test_runtime(&options));
    return make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
}

static size_t tasks_since_last_call(void)
{
    lattask_trace *trace = NULL;
    REQUIRE_OK(lattask_trace_take(test_runtime(), &trace));
    const size_t tasks = lattask_trace_describe(trace)->tasks;
    lattask_trace_free(trace);
    return tasks;
}

/* Triples x in three operations, by way of a field and a result that it frees. Returns the field's last
 * handle. */
static const void *triple(setting on, lattask_field *x)
{
    const size_t mark = defer_mark();
    lattask_field *temporary = make_vector(on, LATTASK_BOTH, x->shape.batch);
    REQUIRE_OK(lattask_field_copy(temporary, x));
    REQUIRE_OK(lattask_norm2(temporary, make_result(on)));
    REQUIRE_OK(lattask_axpy(2, temporary, x));
    const void *handle = temporary->tiles[0].data.handle;
    release_to(mark);
    return handle;
}

static void a_loop_over_temporaries_is_one_task(void)
{
    enum { TURNS = 8 };
    const ref_field host = ref_noise(DIMS, 1, 1), expected = ref_copy(host);
    for (size_t i = 0; i < TURNS * host.count; i++)
        expected.values[i % host.count] *= 3;
    for (int fuse = 0; fuse < 2; fuse++) {
        const size_t mark = defer_mark();
        const setting on = start_traced(fuse);
        lattask_field *x = upload(on, host);
        tasks_since_last_call();
        for (int turn = 0; turn < TURNS; turn++)
            triple(on, x);
        const size_t tasks = tasks_since_last_call();
        CHECK_THAT(fuse ? tasks == 1 : tasks >= 3 * TURNS, "%zu tasks", tasks);
        CHECK_FIELDS_SAME(download(x, 1), expected);
        release_to(mark);
    }
}

static void each_temporary_takes_the_memory_of_the_last(void)
{
    const setting on = start_traced(true);
    lattask_field *x = upload(on, ref_noise(DIMS, 1, 1));
    const void *first = triple(on, x);
    for (int turn = 0; turn < 4; turn++)
        CHECK(triple(on, x) == first);
    CHECK(lt_submitter(&test_runtime()->tasks)->freed.count ==
          3); /* the field, the totals, the planes' sums */
    lt_tasks_flush(&test_runtime()->tasks);
    CHECK(lt_submitter(&test_runtime()->tasks)->freed.count == 0);
}

static void freeing_what_the_task_does_not_use_is_at_once(void)
{
    const setting on = start_traced(true);
    lattask_field *x = upload(on, ref_noise(DIMS, 1, 1));
    const size_t mark = defer_mark();
    make_gauge(on);
    tasks_since_last_call();
    REQUIRE_OK(lattask_scale(2, x));
    release_to(mark);
    CHECK(lt_submitter(&test_runtime()->tasks)->freed.count == 0);
    REQUIRE_OK(lattask_scale(2, x));
    CHECK(tasks_since_last_call() == 1);
}

static void free_field(void *field)
{
    lattask_field_free(field);
}

static int fill_memory(setting on)
{
    int count = 0;
    for (lattask_field *field = NULL;
         lattask_vector_create(on.lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &field) == LATTASK_OK; count++)
        defer(free_field, field);
    return count;
}

static void what_the_task_keeps_gives_way_to_new_fields(void)
{
    set_variable("STARPU_LIMIT_CPU_MEM", "2");
    const setting on = start_traced(true);
    lattask_field *x = upload(on, ref_noise(DIMS, 1, 1));
    const size_t mark = defer_mark();
    const int fitting = fill_memory(on);
    release_to(mark);
    triple(on, x);
    REQUIRE(lt_submitter(&test_runtime()->tasks)->freed.count > 0);
    CHECK(fitting > 0 && fill_memory(on) == fitting);
}

static void a_temporary_that_crowds_its_memory_ends_the_task(void)
{
    enum { TURNS = 2, BATCH = 4 }; /* 197 kB, with the padding */
    set_variable("STARPU_LIMIT_CPU_MEM", "2");
    const setting on = start_traced(true);
    lattask_field *x = upload(on, ref_noise(DIMS, BATCH, 1));
    tasks_since_last_call();
    for (int turn = 0; turn < TURNS; turn++)
        triple(on, x);
    CHECK(tasks_since_last_call() == TURNS);
}

TEST_SUITE(TEST(a_loop_over_temporaries_is_one_task), TEST(each_temporary_takes_the_memory_of_the_last),
           TEST(freeing_what_the_task_does_not_use_is_at_once),
           TEST(what_the_task_keeps_gives_way_to_new_fields),
           TEST(a_temporary_that_crowds_its_memory_ends_the_task))
