/* The hardware under a started StarPU: where tiles live, how much fits, and how fast its workers are. */
#ifndef LT_RUNTIME_MACHINE_MACHINE_H
#define LT_RUNTIME_MACHINE_MACHINE_H

#include "runtime/machine/cost_model.h"
#include <lattask/kernel.h>

#include <lattask/runtime.h>

#include <starpu_config.h>

#ifdef STARPU_SIMGRID
enum { LT_SIMULATED = true };
#else
enum { LT_SIMULATED = false };
#endif

struct lt_machine {
    int cpu_workers, gpus;
    int streams; /* workers on each GPU */
    int *homes;  /* the workers that tiles are dealt to: one on each GPU, or else the CPUs */
    int home_count;
    int *cores; /* the CPU workers; both lists go NUMA node by NUMA node */
    enum lt_target simd;
    struct lt_rates cpu, gpu;
    double host_capacity; /* bytes that the process may take, over all the host's memory nodes */
    double host_taken;
    struct lt_memory {
        double capacity, taken;
        bool on_gpu;
    } * memories;        /* by StarPU's memory node */
    _Atomic bool spills; /* some GPU has more tiles than it can hold */
    uint64_t cache_bytes;
    char cpu_name[128], gpu_name[256];
};

/* `gpu_sharers` counts the ranks on each GPU, where there are several. */
void lt_machine_discover(struct lt_machine *machine, const lattask_runtime_options *options, int gpu_sharers);
void lt_machine_forget(struct lt_machine *machine);

/* In bytes: of the tiles' homes together; and of the host too, where GPUs can leave tiles there. */
double lt_capacity_at_home(const struct lt_machine *machine);
double lt_capacity_for_fields(const struct lt_machine *machine);

/* Of one GPU, or infinite. */
double lt_gpu_capacity(const struct lt_machine *machine);

bool lt_is_gpu(int worker);

/* hwloc's number for the NUMA node of the core that the worker runs on. */
int lt_numa_node_of(int worker);

/* For host memory that is about to be touched first: streaming through small pages wears out the TLB. */
void lt_prefer_huge_pages(void *memory, size_t bytes);

const char *lt_simd_name(enum lt_target simd);

#endif
