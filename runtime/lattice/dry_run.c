#include "runtime/lattice/dry_run.h"

#include "runtime/base/error.h"

#include <lattask/policy.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct tally {
    double given_bytes;
    double flops, bytes;
    double seconds[STARPU_NMAXWORKERS], iterating_seconds[STARPU_NMAXWORKERS]; /* by the steps' home */
    int iterations;
    int label; /* of the last of those, counted from 1 */
};

struct dry_run {
    lattask_runtime runtime; /* first, so that the twin leads here */
    struct tally tally;
};

/* Only solvers gate their steps, and one inside another keeps the outer one's label. */
static void count_step(void *context, const lattask_task_info *step, bool is_gated)
{
    struct tally *tally = context;
    tally->flops += step->flops;
    tally->bytes += step->bytes;
    (is_gated ? tally->iterating_seconds : tally->seconds)[step->home] +=
        lt_is_gpu(step->home) ? step->gpu_seconds : step->cpu_seconds;
    if (is_gated && step->iteration + 1 != tally->label) {
        tally->label = step->iteration + 1;
        tally->iterations++;
    }
}

static void close_run(struct dry_run *run)
{
    (void)pthread_mutex_destroy(&run->runtime.memory.lock);
    free(run);
}

lattask_lattice *lt_dry_run_begin(const lattask_lattice *lattice)
{
    struct dry_run *run = lt_allocate(1, sizeof *run, "a dry run");
    if (run == NULL)
        return NULL;
    const lattask_runtime *real = lattice->runtime;
    lattask_runtime *dry = &run->runtime;
    dry->info = (lattask_runtime_info){.rank = real->ranks.own, .ranks = real->ranks.count};
    dry->machine = real->machine;
    dry->memory = (struct lt_memory){&dry->machine, .is_dry = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    dry->tasks = (struct lt_tasks){&dry->machine,
                                   &dry->memory,
                                   .calibration = real->tasks.calibration,
                                   .counter = count_step,
                                   .counter_context = &run->tally,
                                   .submitter.tasks = &dry->tasks};
    dry->ranks = (struct lt_ranks){real->ranks.own, real->ranks.count, &dry->tasks, .lines = NULL};

    lattask_lattice *twin = NULL;
    if (!lt_try(lattask_lattice_create(dry, lattice->dims, lattice->grid, &twin))) {
        close_run(run);
        return NULL;
    }
    memcpy(twin->homes, lattice->homes, (size_t)(twin->end_tile - twin->first_tile) * sizeof *twin->homes);
    return twin;
}

static double longest(const double seconds[STARPU_NMAXWORKERS])
{
    double most = 0;
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        most = fmax(most, seconds[worker]);
    return most;
}

struct lt_count lt_dry_run_take(lattask_lattice *twin)
{
    if (twin == NULL)
        return (struct lt_count){0};
    lattask_runtime *dry = twin->runtime;
    struct tally *tally = &((struct dry_run *)dry)->tally;
    const double live = lt_live_bytes(&dry->memory);
    const struct lt_count count = {
        .peak_bytes = dry->memory.peak_bytes - tally->given_bytes,
        .kept_bytes = fmax(0, live - tally->given_bytes),
        .flops = tally->flops,
        .bytes = tally->bytes,
        .seconds = longest(tally->seconds),
        .seconds_per_iteration = longest(tally->iterating_seconds) / fmax(1, tally->iterations),
        .iterations = tally->iterations,
    };
    *tally = (struct tally){.given_bytes = live};
    dry->memory.peak_bytes = live;
    return count;
}

void lt_dry_run_end(lattask_lattice *twin)
{
    if (twin == NULL)
        return;
    struct dry_run *run = (struct dry_run *)twin->runtime;
    lattask_lattice_free(twin);
    close_run(run);
}
