/* Where a graph's jobs run on a machine of four cores, and that this changes no bit. */
#include "tests/support/jobs.h"

#include <unistd.h>

enum { CORES = 4 };

static const int dims[4] = {8, 8, 8, 8};

static void start_cores(void)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = LATTASK_DEVICES_CPU;
    options.threads = CORES;
    REQUIRE_OK(restart_test_runtime(&options));
}

static void meet_the_first(const struct test_job *job)
{
    static _Atomic int arrived;
    arrived += job->number < CORES;
    for (int wait = 0; arrived < CORES && wait < 60000; wait++)
        usleep(1000);
}

static void many_jobs_get_a_core_each_and_few_get_groups(void)
{
    start_cores();
    struct test_jobs *many = make_jobs(4 * CORES, dims), *two = make_jobs(2, dims), *one = make_jobs(1, dims);
    many->between = meet_the_first;
    const double value = run_jobs(many);
    unsigned used = 0;
    for (int i = 0; i < 3 * CORES; i++) {
        CHECK(many->each[i].place.worker_count == 1 && many->each[i].tiles == 1);
        used |= 1U << many->each[i].place.worker;
    }
    CHECK(used == (1U << CORES) - 1);
    CHECK(run_jobs(two) == value && run_jobs(one) == value);
    CHECK(two->each[0].place.worker_count == CORES / 2 && two->each[0].tiles > 1);
    CHECK(one->each[0].place.worker_count == CORES && one->each[0].tiles > 1);
}

static void jobs_that_memory_keeps_apart_get_all_the_cores(void)
{
    start_cores();
    struct test_jobs *jobs = make_jobs(2 * CORES, dims);
    jobs->bytes = 1e7;
    jobs->options.bytes = 2e7;
    run_jobs(jobs);
    for (int i = 0; i < jobs->count; i++)
        CHECK(jobs->each[i].place.worker_count == CORES);
}

static void given_tiles_hold(void)
{
    start_cores();
    struct test_jobs *jobs = make_jobs(2 * CORES, (const int[]){4, 4, 4, 8});
    jobs->job.tiles[0] = 2;
    jobs->job.tiles[1] = 3;
    run_jobs(jobs);
    for (int i = 0; i < jobs->count; i++)
        CHECK(jobs->each[i].tiles == 6);
}

static lattask_status do_nothing(void *context)
{
    (void)context;
    return LATTASK_OK;
}

static void bad_jobs_are_refused_and_empty_ones_never_begin(void)
{
    lattask_graph *graph = make_graph();
    lattask_job job = make_jobs(1, dims)->job;
    lattask_node node = LATTASK_NODE;
    node.run = do_nothing;
    node.job = 0;
    CHECK_FAILS(lattask_graph_add(graph, &node, NULL), LATTASK_ERROR_ARGUMENT, "no job 0");
    job.tiles[0] = job.tiles[1] = 5;
    CHECK_FAILS(lattask_graph_add_job(graph, &job, &node.job), LATTASK_ERROR_ARGUMENT, "do not fit");
    job.tiles[0] = job.tiles[1] = 0;
    for (int i = 0; i < 2; i++)
        REQUIRE_OK(lattask_graph_add_job(graph, &job, &node.job));
    REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    node.seconds = -1;
    CHECK_FAILS(lattask_graph_add(graph, &node, NULL), LATTASK_ERROR_ARGUMENT, "seconds is -1");
    for (int run = 0; run < 2; run++) {
        REQUIRE_OK(lattask_graph_run(graph, NULL));
        lattask_job_place place = {.size = sizeof place};
        CHECK(!lattask_graph_place(graph, 0, &place) && lattask_graph_place(graph, 1, &place) &&
              !lattask_graph_place(graph, 2, &place));
    }
}

TEST_SUITE(TEST(many_jobs_get_a_core_each_and_few_get_groups),
           TEST(jobs_that_memory_keeps_apart_get_all_the_cores), TEST(given_tiles_hold),
           TEST(bad_jobs_are_refused_and_empty_ones_never_begin))
