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
    /* The names of the options that list them, for messages; NULL for --scheduler and --tiles. */
    const char *scheduler_list, *tiles_list;
};

/* A new object with the metrics, the workload's `values`, and `run`; NULL after a failure. Unless there are
 * several ranks it runs in a process of its own, since SimGrid starts only once, and a new policy may crash.
 */
json_t *app_trial_run(struct job *job, const struct trial *trial);

/* Only starts the runtime and makes the lattice, which is how the library judges a policy and a tiling. */
bool app_trial_check(struct job *job, struct trial trial);

#endif
