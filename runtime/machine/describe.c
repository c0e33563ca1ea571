/* The public view of workers, memories and homes. */
#include <lattask/machine.h>

#include "runtime/lattice/lattice.h"

#include <starpu.h>

#include <string.h>

/* As much as the caller's struct has room for. */
static bool hand_over(void *description, const void *whole, size_t size)
{
    const size_t room = *(const size_t *)description;
    if (room <= sizeof room)
        return false;
    memcpy((char *)description + sizeof room, (const char *)whole + sizeof room,
           (room < size ? room : size) - sizeof room);
    return true;
}

bool lattask_worker_describe(const lattask_runtime *runtime, int worker, lattask_worker *description)
{
    if (runtime == NULL || description == NULL || worker < 0 || worker >= (int)starpu_worker_get_count())
        return false;
    const struct lt_rates *rates = lt_is_gpu(worker) ? &runtime->machine.gpu : &runtime->machine.cpu;
    const lattask_worker whole = {.is_gpu = lt_is_gpu(worker),
                                  .device = starpu_worker_get_devid(worker),
                                  .memory = (int)starpu_worker_get_memory_node((unsigned)worker),
                                  .numa_node = lt_numa_node_of(worker),
                                  .bytes_per_second = rates->bytes,
                                  .flops_per_second = rates->double_flops};
    return hand_over(description, &whole, sizeof whole);
}

static bool is_memory(int memory)
{
    return memory >= 0 && memory < (int)starpu_memory_nodes_get_count();
}

bool lattask_memory_describe(const lattask_runtime *runtime, int memory, lattask_memory *description)
{
    if (runtime == NULL || description == NULL || !is_memory(memory))
        return false;
    const struct lt_memory *own = &runtime->machine.memories[memory];
    const double most = runtime->machine.host_capacity;
    const lattask_memory whole = {.is_gpu = own->on_gpu,
                                  .bytes = own->on_gpu || own->capacity < most ? own->capacity : most};
    return hand_over(description, &whole, sizeof whole);
}

bool lattask_home_describe(const lattask_lattice *lattice, int tile, lattask_home *description)
{
    if (lattice == NULL || description == NULL || tile < 0 || tile >= lattice->tile_count)
        return false;
    const struct lt_tile own = lt_tile_of(lattice, tile);
    const lattask_home whole = {.origin = {own.z_origin, own.t_origin},
                                .extent = {own.z_extent, own.t_extent},
                                .rank = lt_rank_of(lattice, tile),
                                .worker = lt_is_local(lattice, tile) ? lt_place_of(lattice, tile).home : -1};
    return hand_over(description, &whole, sizeof whole);
}

double lattask_bus_bytes_per_second(const lattask_runtime *runtime, int from, int to)
{
    if (runtime == NULL || !is_memory(from) || !is_memory(to) || from == to)
        return 0;
    return 1e6 * starpu_transfer_bandwidth((unsigned)from, (unsigned)to);
}
