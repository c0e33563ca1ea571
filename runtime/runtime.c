#include "runtime/runtime.h"

#include "runtime/error.h"
#include "runtime/policy.h"
#include "runtime/startup.h"
#include "runtime/task.h"
#include "runtime/tuner.h"

#include <starpu.h>

#include <stdlib.h>

static bool check_options(const lattask_runtime_options *options)
{
    return LT_REQUIRE(options->devices <= LATTASK_DEVICES_GPU, "unknown devices %u", options->devices) &&
           LT_REQUIRE(options->simd <= LATTASK_SIMD_AVX512, "unknown SIMD width %u", options->simd) &&
           LT_REQUIRE(options->threads >= 0 && options->threads <= STARPU_MAXCPUS,
                      "threads is %d, but this StarPU takes 1 to %d", options->threads, STARPU_MAXCPUS);
}

static void describe(lattask_runtime *runtime)
{
    const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
    const struct lt_machine *machine = &runtime->machine;
    /* StarPU runs a copy of the policy that it is given. */
    runtime->tiles_stay_home =
        policy->push_task == lt_home_policy.push_task || starpu_memory_nodes_get_count() == 1;
    runtime->info = (lattask_runtime_info){
        .cpu_workers = machine->cpu_workers,
        .gpu_workers = machine->gpu_workers,
        .scheduler = policy->policy_name != NULL ? policy->policy_name : "unnamed",
        .simd = lt_simd_name(machine->simd),
        .gpu_name = machine->gpu_name,
        .cache_bytes = machine->cache_bytes,
    };
}

lattask_status lattask_start(const lattask_runtime_options *options, lattask_runtime **runtime)
{
    lattask_runtime_options chosen = LATTASK_RUNTIME_OPTIONS;
    if (!LT_GIVEN(runtime))
        return lt_finish();
    *runtime = NULL;
    if (!lt_take_options(&chosen, options) || !check_options(&chosen))
        return lt_finish();
    lattask_runtime *started = lt_allocate(1, sizeof *started, "the runtime");
    if (started == NULL)
        return lt_finish();
    started->devices = chosen.devices;
    started->fuse = chosen.fuse;

    started->holds_starpu = lt_starpu_hold(&chosen);
    if (lt_ok())
        lt_machine_discover(&started->machine, &chosen);
    if (chosen.tune)
        started->tuner = lt_tuner_open(&started->machine);
    if (!lt_ok()) {
        lattask_stop(started);
        return lt_finish();
    }
    starpu_malloc_set_align(128); /* so that no SIMD vector straddles cache lines */
    describe(started);
    *runtime = started;
    return LATTASK_OK;
}

void lattask_stop(lattask_runtime *runtime)
{
    if (runtime == NULL)
        return;
    lt_tasks_drain(runtime);
    lt_tuner_close(runtime->tuner);
    if (runtime->holds_starpu)
        lt_starpu_release();
    lt_machine_forget(&runtime->machine);
    free(runtime);
}

const lattask_runtime_info *lattask_runtime_describe(const lattask_runtime *runtime)
{
    return &runtime->info;
}
