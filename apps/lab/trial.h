/* One workload under one policy and one tiling. */
#ifndef APP_LAB_TRIAL_H
#define APP_LAB_TRIAL_H

#include "workloads.h"

struct trial {
    const struct workload *workload;
    const char *scheduler;
    int dims[4], tiles[2];
    int length;
    bool loose_tiles;
    json_t *kernel_factors; /* may be NULL */
    const char *graph;      /* where to write it; may be NULL */
};

/* A new object with the metrics, the workload's `values`, and `run`; NULL after a failure. Unless there are
 * several ranks it runs in a process of its own, since SimGrid starts only once, and a new policy may crash.
 */
json_t *app_trial_run(struct job *job, const struct trial *trial);

#endif
