#include "runtime/life/runtime.h"

#include "runtime/base/error.h"
#include "runtime/machine/startup.h"
#include "runtime/ranks/ranks.h"
#include "runtime/tasks/policy.h"
#include "runtime/tasks/task.h"
#include "runtime/tasks/trace.h"
#include "runtime/tasks/tuner.h"

#include <starpu.h>

#include <math.h>
#include <stdlib.h>

static _Thread_local struct lt_submitter *own_submitter;

struct lt_submitter *lt_submitter(lattask_runtime *runtime)
{
    return own_submitter != NULL && own_submitter->runtime == runtime ? own_submitter : &runtime->submitter;
}

struct lt_submitter *lt_submit_through(struct lt_submitter *submitter)
{
    struct lt_submitter *before = own_submitter;
    own_submitter = submitter;
    return before;
}

void lattask_interrupt(lattask_runtime *runtime)
{
    if (runtime != NULL)
        runtime->interrupted = true;
}

bool lt_require_running(const lattask_runtime *runtime)
{
    if (runtime->interrupted)
        lt_fail(LATTASK_ERROR_INTERRUPTED, "the work was interrupted");
    return lt_ok();
}

static bool check_options(const lattask_runtime_options *options)
{
    return LT_REQUIRE(options->devices <= LATTASK_DEVICES_GPU, "unknown devices %u", options->devices) &&
           LT_REQUIRE(options->simd <= LATTASK_SIMD_AVX512, "unknown SIMD width %u", options->simd) &&
           LT_REQUIRE(options->threads >= 0 && options->threads <= STARPU_MAXCPUS,
                      "threads is %d, but this StarPU takes 1 to %d", options->threads, STARPU_MAXCPUS) &&
           lt_require_range("streams", options->streams, 1, LATTASK_MAX_STREAMS) &&
           lt_require_range("gpu_bytes", options->gpu_bytes, 0, 1e15) &&
           lt_require_range("cpu_share", options->cpu_share, -INFINITY, 1) &&
           LT_REQUIRE(options->cpu_share <= 0 || options->devices != LATTASK_DEVICES_GPU,
                      "the cores cannot have tiles where only GPUs compute");
}

static void describe(lattask_runtime *runtime, const lattask_runtime_options *options)
{
    const struct starpu_sched_policy *policy = starpu_sched_get_sched_policy();
    const struct lt_machine *machine = &runtime->machine;
    /* StarPU runs a copy of the policy that it is given. */
    runtime->follows_homes = policy->push_task == lt_home_policy.push_task;
    runtime->tiles_stay_home =
        (runtime->follows_homes && !options->loose_tiles) || starpu_memory_nodes_get_count() == 1;
    runtime->info = (lattask_runtime_info){
        .rank = runtime->info.rank,
        .ranks = runtime->info.ranks,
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

static lattask_runtime *new_runtime(const lattask_runtime_options *options)
{
    lattask_runtime *runtime = lt_allocate(1, sizeof *runtime, "the runtime");
    if (runtime != NULL)
        *runtime = (lattask_runtime){.info.ranks = 1,
                                     .cpu_share = options->cpu_share,
                                     .devices = options->devices,
                                     .fuse = options->fuse,
                                     .submitter.runtime = runtime,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
    return runtime;
}

lattask_status lattask_start(const lattask_runtime_options *options, lattask_runtime **runtime)
{
    lattask_runtime_options chosen = LATTASK_RUNTIME_OPTIONS;
    if (!LT_GIVEN(runtime))
        return lt_finish();
    *runtime = NULL;
    if (!lt_take_options(&chosen, options) || !lt_require_mpi(chosen.communicator))
        return lt_finish();
    lattask_runtime *started = check_options(&chosen) ? new_runtime(&chosen) : NULL;
    if (!lt_agree_among(chosen.communicator) || started == NULL) {
        free(started);
        return lt_finish();
    }

    struct lt_share share;
    lt_find_share(&share, &chosen);
    started->holds_starpu = lt_starpu_hold(started, &chosen, &share);
    if (lt_ok())
        lt_machine_discover(&started->machine, &chosen, share.gpu_sharers);
    if (chosen.trace)
        lt_trace_start(started);
    if (started->machine.streams > 1)
        started->recordings =
            lt_allocate(STARPU_NMAXWORKERS, sizeof(struct lt_recordings *), "a list of workers");
    if (chosen.tune && !LT_SIMULATED)
        started->tuner = lt_tuner_open(&started->machine);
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
    lt_tasks_drain(runtime);
    lt_ranks_leave(runtime);
    lt_trace_stop(runtime);
    lt_tuner_close(runtime->tuner);
    lt_calibration_free(runtime->calibration);
    if (runtime->holds_starpu)
        lt_starpu_release();
    lt_machine_forget(&runtime->machine);
    (void)pthread_mutex_destroy(&runtime->lock);
    free(runtime);
}

const lattask_runtime_info *lattask_runtime_describe(const lattask_runtime *runtime)
{
    return &runtime->info;
}
