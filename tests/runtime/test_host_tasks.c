/* lattask never waits for the tasks of an application that shares its StarPU. Here those end only after
 * lattask's calls have returned, so a call that waited for them would never return. */
#include "tests/support/fixtures.h"

#include <starpu.h>

#include <semaphore.h>

static const int DIMS[4] = {4, 4, 4, 4};

static struct {
    sem_t has_begun, may_end;
    _Atomic int ended;
} host;

static void block(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
    sem_post(&host.has_begun);
    while (sem_wait(&host.may_end) != 0)
        continue;
    host.ended++;
}

static void count_end(void *buffers[], void *argument)
{
    (void)buffers, (void)argument;
    host.ended++;
}

static void stop_host(void *unused)
{
    (void)unused;
    sem_post(&host.may_end);
    stop_test_runtime();
    starpu_task_wait_for_all();
    starpu_shutdown();
}

/* One task holds a worker, and so many wait for it that halving StarPU's count would never come about. */
static void start_host(void)
{
    enum { FOLLOWERS = 40000 };
    static struct starpu_codelet blocking = {.cpu_funcs = {block}}, following = {.cpu_funcs = {count_end}};
    stop_test_runtime();
    struct starpu_conf conf;
    REQUIRE(starpu_conf_init(&conf) == 0);
    conf.precedence_over_environment_variables = 1;
    conf.ncpus = 2;
    conf.ncuda = 0;
    conf.sched_policy_name = "eager";
    REQUIRE(sem_init(&host.has_begun, 0, 0) == 0 && sem_init(&host.may_end, 0, 0) == 0);
    REQUIRE(starpu_init(&conf) == 0);
    host.ended = 0;
    defer(stop_host, NULL);

    struct starpu_task *first = starpu_task_create();
    first->cl = &blocking;
    for (int i = 0; i < FOLLOWERS; i++) {
        struct starpu_task *task = starpu_task_create();
        task->cl = &following;
        starpu_task_declare_deps(task, 1, first);
        REQUIRE(starpu_task_submit(task) == 0);
    }
    REQUIRE(starpu_task_submit(first) == 0);
    while (sem_wait(&host.has_begun) != 0)
        continue;

    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.trace = true;
    REQUIRE_OK(restart_test_runtime(&options));
}

static void stop_before_the_host(size_t mark)
{
    release_to(mark);
    stop_test_runtime();
    CHECK(host.ended == 0);
}

static void arrays_files_and_traces(void)
{
    start_host();
    const size_t mark = defer_mark();
    const setting on = make_setting(DIMS, 2, 2, LATTASK_DOUBLE);
    const ref_field links = ref_random_gauge(DIMS, 1, 0.3);
    lattask_field *gauge = upload(on, links);
    CHECK_FIELDS_SAME(download(gauge, 0), links);
    REQUIRE_OK(lattask_gauge_file_write(gauge, scratch_path("gauge.ildg"), NULL));
    REQUIRE_OK(lattask_overrelax(gauge));

    lattask_trace *trace = NULL;
    REQUIRE_OK(lattask_trace_take(test_runtime(), &trace));
    const size_t tasks = lattask_trace_describe(trace)->tasks;
    CHECK(tasks > 0 && lattask_trace_task(trace, tasks - 1)->end > 0);
    lattask_trace_free(trace);

    REQUIRE_OK(lattask_overrelax(gauge)); /* left for the stop to wait for */
    stop_before_the_host(mark);
}

/* Submitting outruns the one free worker, and the fields together are far more than may linger. */
static void holding_back_a_loop_that_never_waits(void)
{
    start_host();
    const size_t mark = defer_mark();
    const setting on = make_setting(DIMS, 1, 1, LATTASK_DOUBLE);
    for (int round = 0; round < 600; round++) {
        const size_t turn = defer_mark();
        REQUIRE_OK(lattask_zero(make_vector(on, LATTASK_BOTH, LATTASK_MAX_BATCH - round % 32)));
        release_to(turn);
    }
    lattask_field *x = upload(on, ref_noise(DIMS, 8, 1));
    const double before = *measure(on, lattask_norm2, x, 8);
    for (int round = 0; round < 40000; round++)
        REQUIRE_OK(lattask_scale(-1, x));
    CHECK_CLOSE(*measure(on, lattask_norm2, x, 8), before, 0);
    stop_before_the_host(mark);
}

TEST_SUITE(TEST(arrays_files_and_traces), TEST(holding_back_a_loop_that_never_waits))
