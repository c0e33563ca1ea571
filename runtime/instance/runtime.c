/* Starts and stops a runtime.
 *
 * StarPU runs once per process: the first runtime starts it and the last one stops it, unless the application
 * has started it and so will stop it too. */
#include "runtime/instance/runtime.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_arrays.h"
#include "runtime/machine/simd.h"
#include "runtime/machine/startup.h"
#include "runtime/tasks/policy.h"
#include "runtime/tasks/policy_choice.h"

#include <starpu.h>

#include <math.h>
#include <stdlib.h>

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static int starpu_holders;

static bool check_options(const lattask_runtime_options *options)
{
    return LT_REQUIRE(options->devices <= LATTASK_DEVICES_GPU, "unknown devices %u", options->devices) &&
           LT_REQUIRE(options->simd <= LATTASK_SIMD_NEON, "unknown SIMD width %u", options->simd) &&
           LT_REQUIRE(options->threads >= 0 && options->threads <= STARPU_MAXCPUS,
                      "threads is %d, but this StarPU takes 1 to %d", options->threads, STARPU_MAXCPUS) &&
           lt_require_range("streams", options->streams, 1, LATTASK_MAX_STREAMS) &&
           lt_require_range("gpu_bytes", options->gpu_bytes, 0, 1e15) &&
           lt_require_range("cpu_share", options->cpu_share, -INFINITY, 1) &&
           LT_REQUIRE(options->cpu_share <= 0 || options->devices != LATTASK_DEVICES_GPU,
                      "the cores cannot have tiles where only GPUs compute");
}

/* StarPU-MPI starts in the same environment as StarPU, and on the same cores. */
static void hold_starpu(lattask_runtime *runtime, const lattask_runtime_options *options,
                        const struct lt_share *share)
{
    struct lt_environment environment = {0};
    cpu_set_t binding;
    const bool rebinds = share->is_part && sched_getaffinity(0, sizeof binding, &binding) == 0;
    (void)pthread_mutex_lock(&starting);
    const bool ours = starpu_holders > 0 || (LT_SIMULATED || !starpu_is_initialized());
    if (ours && starpu_holders == 0)
        lt_starpu_start(options, lt_find_policy(options->scheduler), share, &environment);
    runtime->holds_starpu = ours && lt_ok();
    starpu_holders += runtime->holds_starpu;
    lt_ranks_join(&runtime->ranks, options->communicator, (int)options->group_size);
    lt_environment_restore(&environment);
    (void)pthread_mutex_unlock(&starting);
    if (rebinds)
        (void)sched_setaffinity(0, sizeof binding, &binding);
}

static void release_starpu(void)
{
    (void)pthread_mutex_lock(&starting);
    if (--starpu_holders == 0)
        lt_starpu_stop();
    (void)pthread_mutex_unlock(&starting);
}

static void describe(lattask_runtime *runtime, const lattask_runtime_options *options)
{
    const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
    struct lt_machine *machine = &runtime->machine;
    /* StarPU runs a copy of the policy that it is given. */
    machine->follows_homes = policy->push_task == lt_home_policy.push_task;
    machine->tiles_stay_home =
        (machine->follows_homes && !options->loose_tiles) || starpu_memory_nodes_get_count() == 1;
    runtime->info = (lattask_runtime_info){
        .rank = runtime->ranks.own,
        .ranks = runtime->ranks.count,
        .simulated = LT_SIMULATED,
        .cpu_workers = machine->cpu_workers,
        .gpus = machine->gpus,
        .streams = machine->streams,
        .scheduler = policy->policy_name != NULL ? policy->policy_name : "unnamed",
        .simd = lt_simd_name(machine->simd),
        .gpu_name = machine->gpu_name,
        .cache_bytes = machine->cache_bytes,
        .memory_bytes = (uint64_t)fmin(lt_capacity_at_home(machine), 0x1p63),
        .most_bytes = (uint64_t)fmin(lt_capacity_for_fields(machine), 0x1p63),
    };
}

lattask_status lattask_start(const lattask_runtime_options *options, lattask_runtime **runtime)
{
    lattask_runtime_options chosen = LATTASK_RUNTIME_OPTIONS;
    if (!LT_GIVEN(runtime))
        return lt_finish();
    *runtime = NULL;
    if (!lt_take_options(&chosen, options))
        return lt_finish();
    chosen.group_size = chosen.ranks_apart ? 1 : chosen.group_size;
    if (!lt_require_mpi(chosen.communicator, chosen.group_size))
        return lt_finish();
    lattask_runtime *started = check_options(&chosen) ? lt_allocate(1, sizeof *started, "the runtime") : NULL;
    if (!lt_agree_among(chosen.communicator) || started == NULL) {
        free(started);
        return lt_finish();
    }

    struct lt_share share;
    lt_find_share(&share, &chosen);
    started->ranks = (struct lt_ranks){.count = 1, .tasks = &started->tasks};
    hold_starpu(started, &chosen, &share);
    if (lt_ok())
        lt_machine_discover(&started->machine, &chosen, &share);
    lt_memory_open(&started->memory, &started->machine, &started->info.peak_bytes);
    lt_tasks_open(&started->tasks, &started->memory, &chosen, &started->info);
    if (!lt_agree_among(chosen.communicator)) {
        lattask_stop(started);
        return lt_finish();
    }
    starpu_malloc_set_align(128); /* so that no SIMD vector straddles cache lines */
    describe(started, &chosen);
    *runtime = started;
    return LATTASK_OK;
}

void lattask_stop(lattask_runtime *runtime)
{
    if (runtime == NULL)
        return;
    lt_tasks_wait(&runtime->tasks);
    lt_ranks_leave(&runtime->ranks);
    lt_tasks_close(&runtime->tasks);
    lt_memory_close(&runtime->memory);
    lt_gpu_arrays_trim();
    lt_machine_forget(&runtime->machine);
    if (runtime->holds_starpu)
        release_starpu();
    free(runtime);
}

const void *lattask_communicator(lattask_runtime *runtime)
{
    return runtime != NULL ? lt_lend_communicator(&runtime->ranks) : NULL;
}

void lattask_interrupt(lattask_runtime *runtime)
{
    if (runtime != NULL)
        runtime->tasks.runner.interrupted = true;
}

bool lattask_is_interrupted(const lattask_runtime *runtime)
{
    return runtime != NULL && runtime->tasks.runner.interrupted;
}

void lattask_flush(lattask_runtime *runtime)
{
    if (runtime != NULL)
        lt_tasks_flush(&runtime->tasks);
}
