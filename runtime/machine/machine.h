/* The hardware under a started StarPU: where tiles live, how much fits, and how fast its workers are.
 * Nothing here changes once the runtime has started, but for what the timings collect. */
#ifndef LT_RUNTIME_MACHINE_MACHINE_H
#define LT_RUNTIME_MACHINE_MACHINE_H

#include "runtime/base/simulation.h"
#include "runtime/machine/cost_model.h"

#include <lattask/runtime.h>
#include <lattask/site/launch.h>

struct lt_machine {
    lattask_devices devices; /* that compute */
    double cpu_share;        /* of the tiles, as in the options */
    bool follows_homes;      /* the policy does */
    bool tiles_stay_home;    /* whether tiles with homes in one memory can count on meeting there */
    int cpu_workers, gpus;
    int streams; /* workers on each GPU */
    int *homes;  /* the workers that tiles are dealt to: one on each GPU, or else the CPUs */
    int home_count;
    int *cores; /* the CPU workers; both lists go NUMA node by NUMA node */
    enum lt_target simd;
    struct lt_rates cpu, gpu;
    struct lt_timings *cpu_timings, *gpu_timings; /* NULL where nothing is timed */
    double host_capacity; /* bytes that the process may take, over all the host's memory nodes */
    int node_ranks;       /* that draw on those */
    struct lt_memory_node {
        double capacity;
        bool on_gpu;
    } * memories; /* by StarPU's number */
    uint64_t cache_bytes;
    char cpu_name[128], gpu_name[256];
};

struct lt_share;

void lt_machine_discover(struct lt_machine *machine, const lattask_runtime_options *options,
                         const struct lt_share *share);
void lt_machine_forget(struct lt_machine *machine);

/* In bytes: of the tiles' homes together; and of the host too, where GPUs can leave tiles there. */
double lt_capacity_at_home(const struct lt_machine *machine);
double lt_capacity_for_fields(const struct lt_machine *machine);

/* Of one GPU, or infinite. */
double lt_gpu_capacity(const struct lt_machine *machine);

bool lt_is_gpu(int worker);

/* Memory nodes have StarPU's numbers. */
unsigned lt_memory_of(int worker);
bool lt_is_gpu_memory(unsigned node);

/* hwloc's number for the NUMA node of the core that the worker runs on. */
int lt_numa_node_of(int worker);

/* For host memory that is about to be touched first: streaming through small pages wears out the TLB. */
void lt_prefer_huge_pages(void *memory, size_t bytes);

#endif
