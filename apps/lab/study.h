/* Each of some workloads under each of some policies and tilings. */
#ifndef APP_LAB_STUDY_H
#define APP_LAB_STUDY_H

#include "trial.h"

struct study {
    int workload_count;
    struct workload workloads[MAX_OPERANDS];
    json_t *schedulers;
    int tiling_count; /* with none, a workflow has its own tiles, and a built-in workload the usual ones */
    int tilings[MAX_LIST][2];
    const char *folder;  /* for the page and the graphs; may be NULL */
    struct trial common; /* what all its trials share */
};

/* The report, or NULL after a failure. Where bits differ, there are both. */
json_t *app_study_run(struct job *job, struct study *study);

#endif
