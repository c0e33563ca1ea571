/* What lattask leaves alone in an application that has GPUs of its own. The mock aborts on any reset. */
#include "tests/mock/mock.h"
#include "tests/support/fixtures.h"

#include <starpu.h>

#include <sched.h>

/* The GPUs that a start, a sweep, a download and a stop have opened, a bit for each. */
static uint32_t gpus_opened(lattask_devices devices)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = devices;
    stop_test_runtime();
    mock_counts.opened = 0;
    REQUIRE_OK(restart_test_runtime(&options));
    const size_t mark = defer_mark();
    const setting on = make_setting((int[]){4, 4, 4, 4}, 1, 2, LATTASK_DOUBLE);
    lattask_field *gauge = make_gauge(on);
    REQUIRE_OK(lattask_heat_bath(gauge, 6, 1, 0));
    CHECK(*measure(on, lattask_plaquette, upload(on, download(gauge, 0)), 2) < 0.9);
    release_to(mark);
    stop_test_runtime();
    return mock_counts.opened;
}

static void a_start_on_cpus_opens_no_gpu(void)
{
    set_variable("MOCK_GPUS", "8");
    set_variable("MOCK_BUSY", "3");
    CHECK(gpus_opened(LATTASK_DEVICES_CPU) == 0);
    set_variable("STARPU_BUS_CALIBRATE", "1");
    CHECK(gpus_opened(LATTASK_DEVICES_CPU) == 0);
}

static void only_the_gpus_in_use_are_opened(void)
{
    set_variable("MOCK_GPUS", "4");
    set_variable("STARPU_NCUDA", "1");
    CHECK(gpus_opened(LATTASK_DEVICES_GPU) == 1 << 0);
    set_variable("STARPU_WORKERS_CUDAID", "2");
    CHECK(gpus_opened(LATTASK_DEVICES_GPU) == 1 << 2);
    set_variable("STARPU_NCUDA", "2");
    set_variable("STARPU_WORKERS_CUDAID", "3 1");
    CHECK(gpus_opened(LATTASK_DEVICES_ALL) == (1 << 3 | 1 << 1));
}

static void a_gpu_that_cannot_serve_is_passed_over(void)
{
    set_variable("MOCK_GPUS", "3");
    set_variable("MOCK_BUSY", "0");
    set_variable("MOCK_NO_CODE", "2");
    mock_counts.computed = 0;
    gpus_opened(LATTASK_DEVICES_ALL);
    CHECK(mock_counts.computed == 1 << 1);
    CHECK(cudaGetLastError() == cudaSuccess);
}

static void where_none_can_the_error_names_the_setting(void)
{
    static const struct {
        const char *gpus, *variable, *value, *named, *cause;
    } cases[] = {
        {"1", "MOCK_BUSY", "0", NULL, "CUDA_VISIBLE_DEVICES"},
        {"1", "MOCK_NO_CODE", "0", NULL, "-DCMAKE_CUDA_ARCHITECTURES=86"},
        {"2", "MOCK_BUSY", "1", "0 1", "GPU 1 cannot be used"},
        {"2", "MOCK_BUSY", "-1", "2", "the visible GPUs are 0 to 1"},
        {"2", "MOCK_BUSY", "-1", "x", "STARPU_WORKERS_CUDAID is \"x\""},
        {"32", "MOCK_BUSY", "-1", "31", "CUDA_VISIBLE_DEVICES"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const size_t mark = defer_mark();
        set_variable("MOCK_GPUS", cases[i].gpus);
        set_variable(cases[i].variable, cases[i].value);
        if (cases[i].named)
            set_variable("STARPU_WORKERS_CUDAID", cases[i].named);
        CHECK_FAILS(restart_test_runtime(NULL), LATTASK_ERROR_DEVICE, cases[i].cause);
        release_to(mark);
    }
}

static void count_cpus(void *count)
{
    cpu_set_t mask;
    *(int *)count = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : -1;
}

/* Two jobs with a GPU each would otherwise spin on the same core. */
static void a_gpus_thread_may_move(void)
{
    set_variable("HWLOC_SYNTHETIC", "core:256 pu:1");
    set_variable("HWLOC_THISSYSTEM", "1");
    REQUIRE_OK(restart_test_runtime(NULL));
    int of_process = 0, of_gpu = 0;
    count_cpus(&of_process);
    starpu_execute_on_each_worker(count_cpus, &of_gpu, STARPU_CUDA);
    CHECK(of_gpu == of_process);
}

static void every_bus_in_use_is_measured(void)
{
    set_variable("MOCK_GPUS", "3");
    set_variable("MOCK_BUSY", "1");
    REQUIRE_OK(restart_test_runtime(NULL));
    for (int from = 0; from < 3; from++) {
        for (int to = 0; to < 3; to++) {
            const double rate = lattask_bus_bytes_per_second(test_runtime(), from, to);
            CHECK_THAT(from == to ? rate == 0 : rate > 0 && rate < 1e15, "%d to %d: %g", from, to, rate);
        }
    }
}

TEST_SUITE(TEST(a_start_on_cpus_opens_no_gpu), TEST(only_the_gpus_in_use_are_opened),
           TEST(a_gpu_that_cannot_serve_is_passed_over), TEST(where_none_can_the_error_names_the_setting),
           TEST(a_gpus_thread_may_move), TEST(every_bus_in_use_is_measured))
