/* How fast data move between the memories that a start will use. StarPU would find that out itself, but on
 * every visible GPU, and it would reset each afterwards. */
#ifndef LT_RUNTIME_MACHINE_BUS_H
#define LT_RUNTIME_MACHINE_BUS_H

#include <hwloc.h>
#include <starpu_config.h>

struct starpu_conf;

struct lt_link {
    double bytes_per_second, latency;
};

/* In StarPU's order for its files: all of the machine's NUMA nodes, and then all GPUs that it can see. */
struct lt_bus {
    int cores, numa_nodes, gpus, opencl_devices;
    int nearest_numa_node[STARPU_MAXNODES];                 /* of each GPU */
    struct lt_link links[STARPU_MAXNODES][STARPU_MAXNODES]; /* nominal, where a memory is not in use */
};

/* For the GPUs that `conf` has chosen. It takes some milliseconds for each link. */
void lt_bus_measure(struct lt_bus *bus, const struct starpu_conf *conf, hwloc_topology_t topology);

#endif
