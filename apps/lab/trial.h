/* One workload under one policy and one tiling. */
#ifndef APP_LAB_TRIAL_H
#define APP_LAB_TRIAL_H

#include "command/job.h"

/* What is studied: a built-in workload, or a workflow. */
struct workload {
    char *name;
    const struct built_in *built_in; /* NULL for a workflow */
    const char *path;                /* of that, or else the name */
};

struct trial {
    struct workload workload;
    const char *scheduler;
    int tiles[2];        /* zeros leave them to the workflow */
    int dims[4], length; /* of a built-in workload */
    int repeats;         /* with none, it does all that can refuse the trial, and no work */
    const char *graphs;  /* their paths, less the endings; may be NULL */
    struct trial_terms terms;
    /* The names of the options that list them, for messages; NULL for --scheduler and --tiles. */
    const char *scheduler_list, *tiles_list;
};

/* A new object as app_runs_conclude() gives; NULL after a failure, and without repeats. Unless there are
 * several ranks it runs in a process of its own, since SimGrid starts only once, and a new policy may crash.
 */
json_t *app_trial_run(struct job *job, const struct trial *trial);

#endif
