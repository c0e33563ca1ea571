/* A built-in campaign: a graph with a job for each configuration, whose nodes make its field and work on
 * that. */
#ifndef APP_LAB_WORKLOADS_ENSEMBLE_H
#define APP_LAB_WORKLOADS_ENSEMBLE_H

#include "command/job.h"
#include "work.h"

enum { MOST_ENSEMBLES = 3, ENSEMBLE_STEPS = 2 };

/* Configurations that are alike. */
struct ensemble {
    const char *name;
    int count;
    int shrinking, shortening; /* what the study's extents and length are divided by */
    const struct lab_work *steps[ENSEMBLE_STEPS];
};

/* The job's lattice has the study's extents and tiles. `values` gets those of each step in turn. */
bool app_ensembles_run(struct job *job, const struct ensemble ensembles[MOST_ENSEMBLES], int length,
                       json_t *values);

#endif
