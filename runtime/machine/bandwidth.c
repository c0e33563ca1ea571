#include "runtime/machine/bandwidth.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu.h"

#include <starpu.h>

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

struct triad {
    double *memory; /* three arrays for each worker, one after another */
    size_t length;
    size_t first[STARPU_NMAXWORKERS];
    atomic_size_t dealt;
};

/* Each worker touches its own arrays first, which puts them in its own memory. */
static void prepare(void *argument)
{
    struct triad *triad = argument;
    const size_t first = 3 * triad->length * triad->dealt++;
    triad->first[starpu_worker_get_id()] = first;
    for (size_t i = 0; i < 3 * triad->length; i++)
        triad->memory[first + i] = 1;
}

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) /* which has not started when a clone is chosen */
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static void
add_scaled(double *restrict a, const double *restrict b, const double *restrict c, size_t length)
{
    for (size_t i = 0; i < length; i++)
        a[i] = b[i] + 3 * c[i];
}

static void run(void *argument)
{
    const struct triad *triad = argument;
    double *a = triad->memory + triad->first[starpu_worker_get_id()];
    add_scaled(a, a + triad->length, a + 2 * triad->length, triad->length);
}

static double triad_rate(const struct lt_machine *machine)
{
    enum { TRIALS = 7 };
    const double bytes = fmax(1.2e9, 4 * (double)machine->cache_bytes);
    const size_t workers = (size_t)machine->cpu_workers;
    struct triad triad = {.length = (size_t)(bytes / 24) / workers / 8 * 8};
    void *memory = lt_allocate(3 * triad.length * workers + 8, sizeof(double), "the triad");
    if (memory == NULL)
        return 0;
    triad.memory = (double *)memory + (64 - (uintptr_t)memory % 64) / sizeof(double);
    lt_prefer_huge_pages(memory, 3 * triad.length * workers * sizeof(double)); /* as fields do */

    starpu_execute_on_each_worker(prepare, &triad, STARPU_CPU);
    double best = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = starpu_timing_now();
        starpu_execute_on_each_worker(run, &triad, STARPU_CPU);
        best = fmin(best, 1e-6 * (starpu_timing_now() - start));
    }
    free(memory);
    return 24.0 * (double)(triad.length * workers) / best;
}

double lt_measure_bandwidth(const struct lt_machine *machine, lattask_devices devices)
{
    if (machine->gpus > 0 && devices != LATTASK_DEVICES_CPU)
        return lt_gpu_copy_rate(machine->homes[0]);
    return LT_REQUIRE(machine->cpu_workers > 0, "there is no CPU worker to measure") ? triad_rate(machine)
                                                                                     : 0;
}
