#include "runtime/machine/share.h"

#include "runtime/base/cache_file.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/topology.h"

#ifdef LT_HAVE_MPI

#include <hwloc/glibc-sched.h>
#include <mpi.h>

struct turn {
    int index, count;
};

/* Among the ranks of this node that have the same key. */
static struct turn turn_among(MPI_Comm node, uint32_t key)
{
    MPI_Comm alike;
    struct turn turn;
    MPI_Comm_split(node, (int)(key >> 1), 0, &alike);
    MPI_Comm_rank(alike, &turn.index);
    MPI_Comm_size(alike, &turn.count);
    MPI_Comm_free(&alike);
    return turn;
}

/* hwloc numbers cores so that neighbours share caches and memory. */
static void divide_cores(struct lt_share *share, struct turn turn)
{
    hwloc_topology_t topology = lt_topology_load();
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    if (set != NULL && topology != NULL &&
        hwloc_cpuset_from_glibc_sched_affinity(topology, set, &share->cpus, sizeof share->cpus) == 0 &&
        hwloc_topology_restrict(topology, set, 0) == 0) {
        const int depth = lt_core_depth(topology), cores = lt_core_count(topology);
        const int first = cores * turn.index / turn.count, end = cores * (turn.index + 1) / turn.count;
        hwloc_bitmap_zero(set);
        for (int core = first; core < end; core++)
            hwloc_bitmap_or(set, set, hwloc_get_obj_by_depth(topology, depth, (unsigned)core)->cpuset);
        share->cores = cores >= turn.count ? end - first : 0;
        if (share->cores > 0)
            hwloc_cpuset_to_glibc_sched_affinity(topology, set, &share->cpus, sizeof share->cpus);
    }
    if (topology != NULL)
        hwloc_topology_destroy(topology);
    hwloc_bitmap_free(set);
}

static void divide_gpus(struct lt_share *share, int gpus, struct turn turn)
{
    if (gpus == 0)
        return;
    share->first_gpu = gpus * turn.index / turn.count;
    share->gpus = gpus >= turn.count ? gpus * (turn.index + 1) / turn.count - share->first_gpu : 1;
    share->gpu_sharers = (turn.count + gpus - 1) / gpus;
}

void lt_find_share(struct lt_share *share, const lattask_runtime_options *options)
{
    *share = (struct lt_share){.node_ranks = 1};
    if (options->communicator == NULL)
        return;
    int ranks = 1;
    MPI_Comm_size(*(const MPI_Comm *)options->communicator, &ranks);
    share->is_part = ranks > 1;

    MPI_Comm node;
    MPI_Comm_split_type(*(const MPI_Comm *)options->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                        &node);
    MPI_Comm_size(node, &share->node_ranks);
    (void)sched_getaffinity(0, sizeof share->cpus, &share->cpus);
    divide_cores(share, turn_among(node, lt_mix_bytes(0, &share->cpus, sizeof share->cpus)));
    char first_gpu[LT_BUS_NAME_BYTES] = "";
    const int gpus = options->devices != LATTASK_DEVICES_CPU ? lt_gpu_count() : 0;
    if (gpus > 0)
        lt_gpu_bus_name(0, first_gpu);
    divide_gpus(share, gpus, turn_among(node, lt_mix_text((uint32_t)gpus, first_gpu)));
    MPI_Comm_free(&node);
}

#else

void lt_find_share(struct lt_share *share, const lattask_runtime_options *options)
{
    *share = (struct lt_share){.node_ranks = 1};
    (void)options;
}

#endif
