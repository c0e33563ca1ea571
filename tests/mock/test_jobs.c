/* Jobs on the cores beside a GPU: when they go there, and that the GPU takes over what is left. */
#include "tests/support/jobs.h"

#include <unistd.h>

static const int dims[4] = {4, 4, 4, 4};
static const double gpu_bytes = 1e8;
static _Atomic bool core_has_begun, last_has_begun;

static void start(lattask_devices devices)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = devices;
    options.threads = 4; /* of which one may have jobs */
    options.tune = false;
    options.gpu_bytes = gpu_bytes;
    REQUIRE_OK(restart_test_runtime(&options));
}

static void wait_for(const _Atomic bool *flag)
{
    for (int wait = 0; !*flag && wait < 60000; wait++)
        usleep(1000);
}

/* The core is slower than the GPU is with all the other jobs. */
static void hold_the_core_up(const struct test_job *job)
{
    const bool is_on_core = lattask_lattice_gpu(lattask_graph_lattice(job->all->graph, job->number)) < 0;
    core_has_begun |= is_on_core;
    last_has_begun |= job->number == job->all->count - 1;
    wait_for(is_on_core ? &last_has_begun : &core_has_begun);
}

static int count_on_cores(const struct test_jobs *jobs, int *taken_over)
{
    int count = 0;
    *taken_over = 0;
    for (const struct test_job *job = jobs->each; job < jobs->each + jobs->count; job++) {
        lattask_worker worker = {.size = sizeof worker};
        REQUIRE(lattask_worker_describe(test_runtime(), job->place.worker, &worker));
        count += !worker.is_gpu;
        *taken_over += job->place.finisher >= 0;
    }
    return count;
}

static void the_gpu_finishes_a_slow_cores_job(void)
{
    start(LATTASK_DEVICES_ALL);
    struct test_jobs *jobs = make_jobs(24, dims);
    jobs->between = hold_the_core_up;
    run_jobs(jobs);
    int taken_over = 0;
    CHECK(count_on_cores(jobs, &taken_over) == 1 && taken_over == 1);
}

static void cores_get_no_job_that_they_should_not_have(void)
{
    start(LATTASK_DEVICES_ALL);
    struct test_jobs *few = make_jobs(3, (const int[]){8, 8, 8, 8}), *kept = make_jobs(24, dims),
                     *large = make_jobs(24, dims), *spilling = make_jobs(24, dims),
                     *barred = make_jobs(24, dims);
    kept->job.keeps_to_gpus = true;
    large->bytes = 2e6;
    large->options.core_bytes = 1e6;
    spilling->bytes = 2 * gpu_bytes; /* so the GPU could not take it over */
    struct test_jobs *const cases[] = {few, kept, large, spilling, barred};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_context("case %zu", i);
        if (cases[i] == barred)
            start(LATTASK_DEVICES_GPU);
        run_jobs(cases[i]);
        CHECK(count_on_cores(cases[i], &(int){0}) == 0);
    }
}

/* As in a campaign that is resumed, the core's first job has nothing to do. Its second is slow. */
static lattask_status find_the_first_done(void *context)
{
    static _Atomic int on_core;
    const struct test_job *job = context;
    if (lattask_lattice_gpu(lattask_graph_lattice(job->all->graph, job->number)) >= 0)
        usleep(20000);
    else if (on_core++ == 0)
        return LATTASK_OK;
    hold_the_core_up(job);
    return LATTASK_OK;
}

static void a_job_that_was_done_does_not_make_the_core_seem_fast(void)
{
    start(LATTASK_DEVICES_ALL);
    core_has_begun = last_has_begun = false;
    struct test_jobs *jobs = make_jobs(24, dims);
    jobs->instead = find_the_first_done;
    run_jobs(jobs);
    int taken_over = 0;
    CHECK(count_on_cores(jobs, &taken_over) == 2 && taken_over == 1);
}

TEST_SUITE(TEST(the_gpu_finishes_a_slow_cores_job),
           TEST(a_job_that_was_done_does_not_make_the_core_seem_fast),
           TEST(cores_get_no_job_that_they_should_not_have))
