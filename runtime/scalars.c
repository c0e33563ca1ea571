#include "runtime/scalars.h"

#include "runtime/error.h"
#include "runtime/gpu.h"
#include "runtime/task.h"

#include <starpu.h>

#include <stdlib.h>
#include <string.h>

struct lt_scalars *lt_scalars_new(lattask_lattice *lattice, int count)
{
    struct lt_scalars *scalars = lt_allocate(1, sizeof *scalars, "scalars");
    if (scalars == NULL)
        return NULL;
    const size_t values = (size_t)count * (size_t)(1 + lattice->dims[LT_T]);
    scalars->lattice = lattice;
    scalars->count = count;
    scalars->host_copy = lt_allocate(values, sizeof(double), "scalars");
    scalars->tiles = lt_allocate((size_t)lattice->tile_count, sizeof *scalars->tiles, "scalars");
    lt_data_reserve(lattice->runtime, &scalars->data, values * sizeof(double), lt_place_of(lattice, -1).home,
                    LT_KEEP_FOR_REUSE);
    if (lt_ok())
        return scalars;
    lt_scalars_free(scalars);
    return NULL;
}

void lt_scalars_free(struct lt_scalars *scalars)
{
    if (scalars == NULL)
        return;
    lattask_runtime *runtime = scalars->lattice->runtime;
    for (int tile = 0; scalars->tiles != NULL && tile < scalars->lattice->tile_count; tile++) {
        lt_data_discard(runtime, &scalars->tiles[tile].planes);
        lt_data_discard(runtime, &scalars->tiles[tile].blocks);
    }
    lt_data_discard(runtime, &scalars->data);
    lt_checks_clear(&scalars->checks);
    free(scalars->tiles);
    free(scalars->host_copy);
    free(scalars);
}

void lt_scalars_set(struct lt_scalars *scalars, const double *values)
{
    void *memory = lt_ok()
                       ? lt_data_acquire(scalars->lattice->runtime, &scalars->data, STARPU_MAIN_RAM, LT_WRITE)
                       : NULL;
    if (memory == NULL)
        return;
    if (!LT_SIMULATED)
        memcpy(memory, values, (size_t)scalars->count * sizeof *values);
    lt_data_release(&scalars->data, STARPU_MAIN_RAM);
    lt_checks_clear(&scalars->checks);
}

void lt_scalars_copy(struct lt_scalars *to, struct lt_scalars *from)
{
    if (!lt_ok())
        return;
    const struct lt_copy shape = {.bytes = (size_t)to->count * sizeof(double), .rows = 1};
    struct lt_step *step = lt_copy_step_new("copy_scalars", lt_place_of(to->lattice, -1), shape);
    if (step == NULL)
        return;
    struct lt_copy *copy = (struct lt_copy *)step->arguments;
    lt_step_bind(step, &copy->to, &to->data, LT_WRITE, 0);
    lt_step_bind(step, &copy->from, &from->data, LT_READ, 0);
    lt_tasks_add(to->lattice->runtime, step);
    lt_checks_replace(&to->checks, &from->checks);
}

const double *lt_scalars_wait(struct lt_scalars *scalars)
{
    if (!lt_ok())
        return NULL;
    lt_checks_run(&scalars->checks);
    lattask_runtime *runtime = scalars->lattice->runtime;

    /* This thread fetches them itself, which spares the one that launches the GPU's kernels. */
    const int home = lt_place_of(scalars->lattice, -1).home;
    const bool on_gpu = lt_is_gpu(home) && runtime->tiles_stay_home && !LT_SIMULATED;
    const unsigned node = on_gpu ? starpu_worker_get_memory_node((unsigned)home) : STARPU_MAIN_RAM;
    const void *memory = lt_data_acquire(runtime, &scalars->data, node, LT_READ);
    if (memory == NULL)
        return NULL;
    const char *failure =
        on_gpu ? lt_gpu_transfer(home, scalars->host_copy, memory, scalars->data.bytes) : NULL;
    if (!on_gpu && !LT_SIMULATED)
        memcpy(scalars->host_copy, memory, scalars->data.bytes);
    lt_data_release(&scalars->data, node);
    if (failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot copy a result from a GPU: %s", failure);
    return lt_ok() ? scalars->host_copy : NULL;
}
