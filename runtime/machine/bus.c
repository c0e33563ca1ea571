#include "runtime/machine/bus.h"

#include "runtime/base/process_limits.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/machine/topology.h"

#include <starpu.h>

#include <ctype.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BYTES = 16 << 20, TRIALS = 3 };

static const struct lt_link nominal = {.bytes_per_second = 10e9, .latency = 10e-6};

struct copy {
    void *to, *from;
    int gpu; /* that makes it, or LT_HOST */
};

static double time_copy(struct copy copy, size_t bytes)
{
    double least = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = starpu_timing_now();
        if (copy.gpu == LT_HOST)
            memcpy(copy.to, copy.from, bytes);
        else
            (void)lt_gpu_transfer(copy.gpu, copy.to, copy.from, bytes);
        least = fmin(least, 1e-6 * (starpu_timing_now() - start));
    }
    return least;
}

static struct lt_link measure(struct copy copy)
{
    const double shortest = 1e-6;
    if (copy.to == NULL || copy.from == NULL)
        return nominal;
    const double latency = time_copy(copy, 1);
    return (struct lt_link){BYTES / fmax(shortest, time_copy(copy, BYTES) - latency), latency};
}

static void measure_numa_nodes(struct lt_bus *bus, hwloc_topology_t topology)
{
    void *buffers[STARPU_MAXNUMANODES];
    for (int node = 0; node < bus->numa_nodes; node++) {
        hwloc_obj_t memory = hwloc_get_obj_by_type(topology, HWLOC_OBJ_NUMANODE, (unsigned)node);
        buffers[node] = hwloc_alloc_membind(topology, BYTES, memory->nodeset, HWLOC_MEMBIND_BIND,
                                            HWLOC_MEMBIND_BYNODESET);
        if (buffers[node] != NULL)
            memset(buffers[node], 1, BYTES);
    }
    for (int from = 0; from < bus->numa_nodes; from++)
        for (int to = 0; to < from; to++)
            bus->links[from][to] = bus->links[to][from] =
                measure((struct copy){buffers[to], buffers[from], LT_HOST});
    for (int node = 0; node < bus->numa_nodes; node++)
        if (buffers[node] != NULL)
            (void)hwloc_free(topology, buffers[node], BYTES);
}

static int find_nearest_numa_node(int gpu, hwloc_topology_t topology)
{
    char name[LT_BUS_NAME_BYTES], path[64 + LT_BUS_NAME_BYTES];
    lt_gpu_bus_name(gpu, name);
    for (char *letter = name; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    (void)snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/numa_node", name);
    const double number = lt_number_in_file(path);
    hwloc_obj_t node = number >= 0 && isfinite(number)
                           ? hwloc_get_numanode_obj_by_os_index(topology, (unsigned)number)
                           : NULL;
    return node != NULL && node->logical_index < STARPU_MAXNUMANODES ? (int)node->logical_index : 0;
}

static void measure_gpus(struct lt_bus *bus, const struct starpu_conf *conf, hwloc_topology_t topology)
{
    void *buffers[STARPU_MAXNODES], *host = lt_gpu_allocate(LT_HOST, BYTES);
    for (int i = 0; i < conf->ncuda; i++) {
        const int gpu = (int)conf->workers_cuda_gpuid[i], own = bus->numa_nodes + gpu;
        bus->nearest_numa_node[gpu] = find_nearest_numa_node(gpu, topology);
        buffers[i] = lt_gpu_allocate(gpu, BYTES);
        const struct lt_link in = measure((struct copy){buffers[i], host, gpu}),
                             out = measure((struct copy){host, buffers[i], gpu});
        for (int node = 0; node < bus->numa_nodes; node++) {
            bus->links[node][own] = in;
            bus->links[own][node] = out;
        }
        for (int k = 0; k < i; k++) {
            const int peer = (int)conf->workers_cuda_gpuid[k], other = bus->numa_nodes + peer;
            const bool joined =
                starpu_getenv_number("STARPU_ENABLE_CUDA_GPU_GPU_DIRECT") != 0 && lt_gpu_join_peer(gpu, peer);
            bus->links[other][own] = bus->links[own][other] =
                measure((struct copy){buffers[i], buffers[k], gpu});
            if (joined) /* StarPU counts only the peers that it has joined itself */
                lt_gpu_leave_peer(gpu, peer);
        }
    }
    for (int i = 0; i < conf->ncuda; i++)
        lt_gpu_free((int)conf->workers_cuda_gpuid[i], buffers[i]);
    lt_gpu_free(LT_HOST, host);
}

/* StarPU may have been built with CUDA where lattask has not. */
static int count_gpus_of_starpu(void)
{
    int count = 0;
#ifdef STARPU_USE_CUDA
    const union {
        void *symbol;
        int (*call)(int *);
    } get_count = {dlsym(RTLD_DEFAULT, "cudaGetDeviceCount")};
    if (get_count.call == NULL || get_count.call(&count) != 0)
        return 0;
#endif
    return count < STARPU_MAXCUDADEVS ? count : STARPU_MAXCUDADEVS;
}

static int count_opencl_devices(void)
{
    int count = 0;
#ifdef STARPU_USE_OPENCL
    enum { MOST_PLATFORMS = 4 }; /* as in StarPU */
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, devices = 0;
    (void)clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR, 0, NULL,
                           &devices) == 0)
            count += (int)devices;
#endif
    return count < STARPU_MAXOPENCLDEVS ? count : STARPU_MAXOPENCLDEVS;
}

void lt_bus_measure(struct lt_bus *bus, const struct starpu_conf *conf, hwloc_topology_t topology)
{
    const int numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    *bus = (struct lt_bus){.cores = lt_core_count(topology),
                           .numa_nodes = numa_nodes < STARPU_MAXNUMANODES ? numa_nodes : STARPU_MAXNUMANODES,
                           .gpus = count_gpus_of_starpu(),
                           .opencl_devices = count_opencl_devices()};
    for (int from = 0; from < STARPU_MAXNODES; from++)
        for (int to = 0; to < STARPU_MAXNODES; to++)
            bus->links[from][to] = from == to ? (struct lt_link){0} : nominal;
    if (bus->numa_nodes > 1 && starpu_getenv_number("STARPU_USE_NUMA") > 0 &&
        hwloc_topology_is_thissystem(topology))
        measure_numa_nodes(bus, topology);
    if (conf->ncuda > 0)
        measure_gpus(bus, conf, topology);
}
