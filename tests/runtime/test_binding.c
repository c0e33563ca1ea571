/* Workers keep to the cores that the process was given, and jobs that were given the same ones do not all
 * crowd onto the first. */
#include "tests/support/harness.h"

#include <starpu.h>

#include <sched.h>

static cpu_set_t masks[STARPU_NMAXWORKERS];

static void note_mask(void *unused)
{
    (void)unused;
    sched_getaffinity(0, sizeof *masks, &masks[starpu_worker_get_id()]);
}

static void bind_to(void *mask)
{
    CHECK(sched_setaffinity(0, sizeof(cpu_set_t), mask) == 0);
}

/* Two of the machine's CPUs play the first threads of two cores, on a node with 4 cores of 2 threads. */
static cpu_set_t pretend(int cpus[2])
{
    cpu_set_t *before = test_alloc(1, sizeof *before), mask;
    REQUIRE(sched_getaffinity(0, sizeof *before, before) == 0);
    if (CPU_COUNT(before) < 2)
        skip_test("there is only one CPU");
    defer(bind_to, before);
    CPU_ZERO(&mask);
    for (int cpu = 0; CPU_COUNT(&mask) < 2; cpu++) {
        if (CPU_ISSET((size_t)cpu, before)) {
            cpus[CPU_COUNT(&mask)] = cpu;
            CPU_SET((size_t)cpu, &mask);
        }
    }
    const int spare = cpus[1] + 1;
    set_variable("STARPU_USE_NUMA", NULL);
    set_variable("HWLOC_THISSYSTEM", "1");
    set_variable("HWLOC_SYNTHETIC",
                 test_format("core:4 pu:2(indexes=%d,%d,%d,%d,%d,%d,%d,%d)", cpus[0], spare, cpus[1],
                             spare + 1, spare + 2, spare + 3, spare + 4, spare + 5));
    return mask;
}

/* Returns the number of workers. */
static int start_within(cpu_set_t mask, int threads)
{
    bind_to(&mask);
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.devices = LATTASK_DEVICES_CPU;
    options.threads = threads;
    REQUIRE_OK(restart_test_runtime(&options));
    starpu_execute_on_each_worker(note_mask, NULL, STARPU_CPU);
    return lattask_runtime_describe(test_runtime())->cpu_workers;
}

static bool is_pinned(int worker, int cpu)
{
    return CPU_COUNT(&masks[worker]) == 1 && CPU_ISSET((size_t)cpu, &masks[worker]);
}

static void one_thread_of_each_core_gets_one_worker(void)
{
    int cpus[2] = {0};
    cpu_set_t mask = pretend(cpus);
    CHECK(start_within(mask, 0) == 2 && is_pinned(0, cpus[0]) && is_pinned(1, cpus[1]));
    CPU_CLR((size_t)cpus[0], &mask);
    CHECK(start_within(mask, 0) == 1 && is_pinned(0, cpus[1]));
}

static void workers_that_do_not_fill_the_cores_may_move(void)
{
    int cpus[2] = {0};
    const cpu_set_t mask = pretend(cpus);
    for (int threads = 1; threads <= 3; threads += 2) {
        CHECK(start_within(mask, threads) == threads);
        for (int worker = 0; worker < threads; worker++)
            CHECK(CPU_EQUAL(&masks[worker], &mask));
    }
}

static void the_buses_between_numa_nodes_are_measured(void)
{
    int cpus[2] = {0};
    const cpu_set_t mask = pretend(cpus);
    set_variable("HWLOC_SYNTHETIC", test_format("numa:2 core:1 pu:1(indexes=%d,%d)", cpus[0], cpus[1]));
    set_variable("STARPU_USE_NUMA", "1");
    CHECK(start_within(mask, 0) == 2);
    const double rate = lattask_bus_bytes_per_second(test_runtime(), 0, 1);
    CHECK_THAT(rate > 0 && rate < 1e15 && rate == lattask_bus_bytes_per_second(test_runtime(), 1, 0), "%g",
               rate);
}

static void the_users_own_binding_holds(void)
{
    int cpus[2] = {0};
    const cpu_set_t mask = pretend(cpus);
    set_variable("STARPU_WORKERS_CPUID", "2");
    CHECK(start_within(mask, 1) == 1 && is_pinned(0, cpus[1]));
}

TEST_SUITE(TEST(one_thread_of_each_core_gets_one_worker), TEST(workers_that_do_not_fill_the_cores_may_move),
           TEST(the_buses_between_numa_nodes_are_measured), TEST(the_users_own_binding_holds))
