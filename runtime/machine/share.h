/* A rank's share of its node. Ranks that the launcher has given the same cores, or the same GPUs, divide
 * them. */
#ifndef LT_RUNTIME_MACHINE_SHARE_H
#define LT_RUNTIME_MACHINE_SHARE_H

#include <lattask/runtime.h>

#include <sched.h>

struct lt_share {
    int node_ranks; /* this one too */
    bool is_part;   /* or else the process is alone, and nothing below holds */
    cpu_set_t cpus; /* whole cores */
    int cores;      /* 0 where there are fewer than ranks */
    int first_gpu, gpus;
    int gpu_sharers;
};

/* Waits for the communicator's ranks, before StarPU starts. */
void lt_find_share(struct lt_share *share, const lattask_runtime_options *options);

#endif
