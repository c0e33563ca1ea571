#include "runtime/machine/machine.h"

#include "runtime/base/error.h"
#include "runtime/base/process_limits.h"
#include "runtime/machine/gpu.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/share.h"
#include "runtime/machine/simd.h"
#include "runtime/machine/timings.h"
#include "runtime/machine/topology.h"

#include <starpu.h>

#include <hwloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Typical of one server core while its neighbours are busy too. */
static struct lt_rates core_rates(enum lt_target simd)
{
    static const double flops[][2] = {[LT_PORTABLE] = {1e9, 1e9},
                                      [LT_AVX2] = {12e9, 24e9},
                                      [LT_AVX512] = {20e9, 40e9},
                                      [LT_NEON] = {12e9, 24e9}};
    return (struct lt_rates){
        .bytes = 10e9, .double_flops = flops[simd][0], .single_flops = flops[simd][1], .latency = 1e-6};
}

static uint64_t last_level_cache_bytes(hwloc_topology_t topology)
{
    uint64_t bytes = 0;
    for (hwloc_obj_type_t level = HWLOC_OBJ_L5CACHE; level >= HWLOC_OBJ_L1CACHE && bytes == 0; level--)
        for (hwloc_obj_t cache = NULL; (cache = hwloc_get_next_obj_by_type(topology, level, cache)) != NULL;)
            bytes += cache->attr->cache.size;
    return bytes;
}

static double node_capacity(unsigned node)
{
    const starpu_ssize_t bytes = starpu_memory_get_total(node);
    return bytes > 0 ? (double)bytes : (double)INFINITY;
}

static void describe_host(struct lt_machine *machine)
{
    hwloc_topology_t topology = lt_topology_of_starpu();
    machine->host_capacity = INFINITY;
    if (topology == NULL)
        return;
    const double installed = (double)hwloc_get_root_obj(topology)->total_memory;
    const double allowed =
        fmin(lt_free_address_space(), lt_control_group_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
    machine->host_capacity = fmin(installed > 0 ? installed : (double)INFINITY, 0.9 * allowed);
    machine->cache_bytes = last_level_cache_bytes(topology);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package != NULL ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    (void)snprintf(machine->cpu_name, sizeof machine->cpu_name, "%s", model != NULL ? model : "");
}

static void measure_memories(struct lt_machine *machine, int gpu_sharers)
{
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        machine->memories[node] =
            (struct lt_memory_node){.capacity = node_capacity(node), .on_gpu = lt_is_gpu_memory(node)};
    for (int gpu = machine->gpus - 1; gpu >= 0; gpu--) {
        const int worker = machine->homes[gpu];
        struct lt_memory_node *memory = &machine->memories[lt_memory_of(worker)];
        const struct lt_gpu_description card = lt_gpu_describe(worker);
        (void)snprintf(machine->gpu_name, sizeof machine->gpu_name, "%s", card.name);
        machine->gpu = card.rates;
        /* StarPU leaves a tenth of the free memory alone. */
        memory->capacity = fmin(memory->capacity, 0.9 * (double)card.free_bytes / fmax(1, gpu_sharers));
    }
}

double lt_capacity_at_home(const struct lt_machine *machine)
{
    const bool on_gpus = machine->gpus > 0;
    double capacity = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        capacity += machine->memories[node].on_gpu == on_gpus ? machine->memories[node].capacity : 0;
    return on_gpus ? capacity : fmin(capacity, machine->host_capacity);
}

double lt_capacity_for_fields(const struct lt_machine *machine)
{
    return fmax(lt_capacity_at_home(machine),
                fmin(machine->host_capacity, machine->memories[STARPU_MAIN_RAM].capacity));
}

double lt_gpu_capacity(const struct lt_machine *machine)
{
    return machine->gpus > 0 ? machine->memories[lt_memory_of(machine->homes[0])].capacity : (double)INFINITY;
}

bool lt_is_gpu(int worker)
{
    return starpu_worker_get_type(worker) == STARPU_CUDA_WORKER;
}

unsigned lt_memory_of(int worker)
{
    return starpu_worker_get_memory_node((unsigned)worker);
}

bool lt_is_gpu_memory(unsigned node)
{
    return starpu_node_get_kind(node) != STARPU_CPU_RAM;
}

int lt_numa_node_of(int worker)
{
    const struct hwloc_obj *place = lt_core_of(worker);
    return place != NULL && place->nodeset != NULL && hwloc_bitmap_first(place->nodeset) > 0
               ? hwloc_bitmap_first(place->nodeset)
               : 0;
}

/* Tiles are dealt in order, so that most halos stay within a NUMA node. StarPU drives a GPU from a core near
 * it. */
static int by_numa_node(const void *left, const void *right)
{
    const int a = *(const int *)left, b = *(const int *)right,
              apart = lt_numa_node_of(a) - lt_numa_node_of(b);
    return apart != 0 ? apart : a - b;
}

/* A GPU's workers are consecutive, and its first stands for them all. */
static void count_gpus(struct lt_machine *machine)
{
    const int workers = machine->home_count;
    int *homes = machine->homes;
    for (int i = 0; i < workers; i++)
        if (i == 0 || starpu_worker_get_devid(homes[i]) != starpu_worker_get_devid(homes[machine->gpus - 1]))
            homes[machine->gpus++] = homes[i];
    machine->home_count = machine->gpus;
    machine->streams = workers / machine->gpus;
}

static void recall_rates(struct lt_machine *machine)
{
    if (machine->cpu_workers > 0) {
        machine->cpu_timings = lt_timings_open(machine->cpu_name, (int)machine->simd);
        lt_timings_fit(machine->cpu_timings, machine->cores[0], &machine->cpu);
    }
    if (machine->gpus > 0) {
        machine->gpu_timings = lt_timings_open(machine->gpu_name, LT_CUDA);
        lt_timings_fit(machine->gpu_timings, machine->homes[0], &machine->gpu);
    }
}

void lt_machine_discover(struct lt_machine *machine, const lattask_runtime_options *options,
                         const struct lt_share *share)
{
    machine->simd = lt_choose_simd(options->simd);
    machine->devices = options->devices;
    machine->cpu_share = options->cpu_share;
    machine->node_ranks = share->node_ranks;
    machine->cpu = core_rates(machine->simd);
    machine->cpu_workers = (int)starpu_cpu_worker_get_count();
#if defined(LT_HAVE_CUDA) || defined(STARPU_SIMGRID)
    const int gpu_workers = options->devices == LATTASK_DEVICES_CPU ? 0 : (int)starpu_cuda_worker_get_count();
#else
    const int gpu_workers = 0;
#endif
    if (options->devices == LATTASK_DEVICES_GPU && gpu_workers == 0)
        lt_fail(LATTASK_ERROR_DEVICE, "a GPU was asked for, but %s", lt_gpu_absence());

    const bool on_gpus = gpu_workers > 0;
    machine->home_count = on_gpus ? gpu_workers : machine->cpu_workers;
    if (machine->home_count == 0)
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU has no worker that lattask can use");
    machine->homes = lt_allocate((size_t)machine->home_count, sizeof *machine->homes, "the list of workers");
    machine->memories = lt_allocate(STARPU_MAXNODES, sizeof *machine->memories, "the list of memories");
    machine->cores = lt_allocate((size_t)machine->cpu_workers, sizeof *machine->cores, "the list of workers");
    if (machine->homes == NULL || machine->memories == NULL || machine->cores == NULL)
        return;
    starpu_worker_get_ids_by_type(on_gpus ? STARPU_CUDA_WORKER : STARPU_CPU_WORKER, machine->homes,
                                  (unsigned)machine->home_count);
    if (on_gpus)
        count_gpus(machine);
    starpu_worker_get_ids_by_type(STARPU_CPU_WORKER, machine->cores, (unsigned)machine->cpu_workers);
    qsort(machine->homes, (size_t)machine->home_count, sizeof *machine->homes, by_numa_node);
    qsort(machine->cores, (size_t)machine->cpu_workers, sizeof *machine->cores, by_numa_node);

    describe_host(machine);
    measure_memories(machine, share->gpu_sharers);
    if (options->tune && !LT_SIMULATED)
        recall_rates(machine);
}

void lt_machine_forget(struct lt_machine *machine)
{
    lt_timings_close(machine->cpu_timings);
    lt_timings_close(machine->gpu_timings);
    free(machine->homes);
    free(machine->cores);
    free(machine->memories);
}

void lt_prefer_huge_pages(void *memory, size_t bytes)
{
    const size_t huge_page = 2 << 20, skipped = -(uintptr_t)memory % huge_page;
    if (bytes >= skipped + huge_page)
        (void)madvise((char *)memory + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
}
