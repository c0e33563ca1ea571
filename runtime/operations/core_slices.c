#include "runtime/operations/core_slices.h"

#include "runtime/base/error.h"
#include "runtime/lattice/scope.h"
#include "runtime/operations/halo.h"

#include <starpu.h>

#include <stdlib.h>

struct lt_core_slices {
    lattask_lattice *lattice;
    struct lt_data each[];
};

/* Another policy would move the steps anywhere, and no gate would keep the slices from being copied. */
double lt_bytes_left_to_cores(lattask_lattice *lattice)
{
    lattask_runtime *runtime = lattice->runtime;
    const struct lt_machine *machine = &runtime->machine;
    if (!runtime->memory.spills || machine->cpu_workers == 0 || machine->devices == LATTASK_DEVICES_GPU ||
        !machine->follows_homes || !lt_is_gpu(lt_place_of(lattice, -1).home) || lt_gate(lattice) != NULL)
        return 0;
    return lt_memory_overdraft(&runtime->memory);
}

bool lt_cores_beat_bus(const lattask_lattice *lattice, double flops, double bytes,
                       lattask_precision precision, double crossing_bytes)
{
    const struct lt_machine *machine = &lattice->runtime->machine;
    const unsigned gpu = lt_memory_of(lt_place_of(lattice, -1).home);
    const double buses = 1e6 * starpu_transfer_bandwidth(STARPU_MAIN_RAM, gpu) * machine->gpus;
    return lt_expect_seconds(&machine->cpu, flops, bytes, (int)precision) / machine->cpu_workers <
           (bytes - crossing_bytes) / buses;
}

static size_t count_slices(const lattask_lattice *lattice)
{
    return (size_t)lattice->grid[0] * (size_t)lattice->dims[LT_T];
}

static int number_of(const lattask_lattice *lattice, int tile, int t)
{
    return tile % lattice->grid[0] * lattice->dims[LT_T] + lt_tile_of(lattice, tile).t_origin + t;
}

struct lt_core_slices *lt_core_slices_new(lattask_lattice *lattice)
{
    struct lt_core_slices *slices =
        lt_allocate(1, sizeof *slices + count_slices(lattice) * sizeof *slices->each, "time slices");
    if (slices != NULL)
        slices->lattice = lattice;
    return slices;
}

void lt_core_slices_free(struct lt_core_slices *slices)
{
    for (size_t i = 0; slices != NULL && i < count_slices(slices->lattice); i++)
        lt_data_discard(&slices->lattice->runtime->tasks, &slices->each[i]);
    free(slices);
}

void lt_give_slice_to_core(struct lt_step *step, const lattask_lattice *lattice, int t)
{
    const struct lt_machine *machine = &lattice->runtime->machine;
    step->place.home = machine->cores[number_of(lattice, step->place.tile, t) % machine->cpu_workers];
    step->launch.tile.t_origin += t;
    step->launch.tile.t_extent = 1;
}

static struct lt_data *output_of(const struct lt_step *step, struct lt_core_slices *slices, int t,
                                 size_t bytes)
{
    struct lt_data *data = &slices->each[number_of(slices->lattice, step->place.tile, t)];
    lt_data_reserve(&slices->lattice->runtime->tasks, data, bytes, step->place.home, LT_KEEP_FOR_REUSE);
    return data;
}

void lt_slice_bind_sums(struct lt_step *step, int sums_per_plane, struct lt_core_slices *slices, int t)
{
    const size_t bytes = sizeof(double) * (size_t)sums_per_plane * (size_t)step->launch.tile.z_extent;
    lt_step_bind(step, &step->launch.plane_sums, output_of(step, slices, t, bytes), LATTASK_WRITE, 0);
}

void lt_slice_bind(struct lt_step *step, const struct lt_operand *operand, struct lt_core_slices *slices,
                   int t)
{
    const size_t bytes = lt_plane_bytes(operand->field) * (size_t)step->launch.tile.z_extent;
    lt_view_bind(step, operand);
    struct lt_binding *binding = &step->bindings[step->binding_count - 1];
    if (operand->access & LATTASK_WRITE)
        binding->data = output_of(step, slices, t, bytes);
    else
        binding->offset = (size_t)t * bytes;
}

void lt_core_slices_join(struct lt_core_slices *slices, int tile, struct lt_data *whole)
{
    const lattask_lattice *lattice = slices->lattice;
    for (int t = 0; t < lt_tile_of(lattice, tile).t_extent && lt_ok(); t++) {
        struct lt_data *slice = &slices->each[number_of(lattice, tile, t)];
        struct lt_step *step = lt_copy_step_new("join_slices", lt_place_of(lattice, tile),
                                                (struct lt_copy){.bytes = slice->bytes, .rows = 1});
        if (step == NULL)
            return;
        struct lt_copy *copy = (struct lt_copy *)step->arguments;
        lt_step_bind(step, &copy->to, whole, t == 0 ? LATTASK_WRITE : LATTASK_UPDATE,
                     (size_t)t * slice->bytes);
        lt_step_bind(step, &copy->from, slice, LATTASK_READ, 0);
        lt_tasks_add(&lattice->runtime->tasks, step);
    }
}

void lt_core_slices_return(struct lt_core_slices *slices, lattask_field *field)
{
    for (int tile = field->lattice->first_tile; lt_ok() && tile < field->lattice->end_tile; tile++)
        lt_core_slices_join(slices, tile, &field->tiles[tile].data);
}
