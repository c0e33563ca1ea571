/* The cores that this process may use, and where StarPU's threads go among them. */
#ifndef LT_RUNTIME_MACHINE_TOPOLOGY_H
#define LT_RUNTIME_MACHINE_TOPOLOGY_H

#include "runtime/base/environment.h"

#include <hwloc.h>
#include <stdbool.h>

struct starpu_conf;

/* As StarPU will see it. NULL with an error pending. */
hwloc_topology_t lt_topology_load(void);

/* Once that has started; NULL in a simulation. */
hwloc_topology_t lt_topology_of_starpu(void);
hwloc_obj_t lt_core_of(int worker);

/* The level of the cores, or of the hardware threads where hwloc knows no cores. */
int lt_core_depth(hwloc_topology_t topology);

/* Of the whole machine, as StarPU counts them. */
int lt_core_count(hwloc_topology_t topology);

/* Before StarPU starts, and once `conf` has its GPUs: keeps the workers to the calling thread's binding, by
 * default one on each core. Returns whether they are pinned, which they are only where they fill those cores.
 * Others would all begin at the same core as every other job's. */
bool lt_place_workers(struct starpu_conf *conf, struct lt_environment *environment,
                      hwloc_topology_t topology);

/* After a pinned start. A GPU's thread spins, so it may move among the cores near that GPU, away from another
 * job's. */
void lt_loosen_gpu_threads(void);

/* Linux would wake a thread on the core of the one that wakes it. This keeps the calling thread, and those
 * that it starts, off the cores of these workers, if they are pinned and enough others are left. The GPUs'
 * threads go back to their own. The result is for lt_restore_binding(). */
hwloc_bitmap_t lt_keep_off_cores(const int *gpus, int gpu_count, const int *busy, int busy_count);
void lt_restore_binding(hwloc_bitmap_t binding);

#endif
