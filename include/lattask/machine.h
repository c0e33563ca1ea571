/* The workers and memories of a runtime, and where a lattice's tiles live. */
#ifndef LATTASK_MACHINE_H
#define LATTASK_MACHINE_H

#include <lattask/runtime.h>

LATTASK_BEGIN_DECLARATIONS

/* Workers and memories have StarPU's numbers. Each call fills a struct whose `size` is set. */
typedef struct lattask_worker {
    size_t size;
    bool is_gpu;
    int device; /* the GPU's or the core's number */
    int memory;
    int numa_node;
    double bytes_per_second, flops_per_second; /* in the cost model, for double precision */
} lattask_worker;

typedef struct lattask_memory {
    size_t size;
    bool is_gpu;
    double bytes;
} lattask_memory;

typedef struct lattask_home {
    size_t size;
    int origin[2], extent[2]; /* along z and t */
    int rank;
    int worker; /* -1 on another rank */
} lattask_home;

/* False past the last, and where `size` is not set. */
bool lattask_worker_describe(const lattask_runtime *runtime, int worker, lattask_worker *description);
bool lattask_memory_describe(const lattask_runtime *runtime, int memory, lattask_memory *description);
bool lattask_home_describe(const lattask_lattice *lattice, int tile, lattask_home *description);

/* As measured at the start; 0 for memories that there are not. */
double lattask_bus_bytes_per_second(const lattask_runtime *runtime, int from, int to);

/* From now on, the cost model takes a codelet's kernels on a GPU to last `factor` times as long. */
lattask_status lattask_calibrate(lattask_runtime *runtime, const char *codelet, double factor);

LATTASK_END_DECLARATIONS

#endif
