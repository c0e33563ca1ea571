/* The hardware under a started StarPU: where tiles live, how much fits, and how fast work goes. */
#ifndef LT_RUNTIME_MACHINE_H
#define LT_RUNTIME_MACHINE_H

#include "runtime/codelet.h"

#include <lattask/runtime.h>

/* What one worker sustains, per second; `latency` is the seconds that any kernel takes. */
struct lt_rates {
    double bytes;
    double double_flops, single_flops;
    double latency;
};

struct lt_machine {
    int cpu_workers, gpus;
    int streams; /* workers on each GPU */
    int *homes;  /* the workers that tiles are dealt to: one on each GPU, or else the CPUs */
    int home_count;
    enum lt_target simd;
    struct lt_rates cpu, gpu;
    double host_capacity; /* bytes that the process may take, over all the host's memory nodes */
    double host_taken, host_discarded;
    struct lt_memory {
        double capacity, taken;
        double discarded; /* no longer taken, but perhaps still held by tasks */
        bool on_gpu;
    } * memories; /* by StarPU's memory node */
    uint64_t cache_bytes;
    char cpu_name[128], gpu_name[256];
};

void lt_machine_discover(struct lt_machine *machine, const lattask_runtime_options *options);
void lt_machine_forget(struct lt_machine *machine);

/* Of the tiles' homes together, in bytes. */
double lt_capacity_for_fields(const struct lt_machine *machine);

/* What `ulimit -v` leaves, in bytes. */
double lt_free_address_space(void);

/* For host memory that is about to be touched first: streaming through small pages wears out the TLB. */
void lt_prefer_huge_pages(void *memory, size_t bytes);

const char *lt_simd_name(enum lt_target simd);

/* The cost model: a kernel is bound by its bytes or by its arithmetic. */
double lt_predict_seconds(const struct lt_rates *rates, double flops, double bytes, int precision);

#endif
