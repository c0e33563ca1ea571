/* The laboratory's own workloads. */
#ifndef APP_LAB_WORKLOADS_BUILT_IN_H
#define APP_LAB_WORKLOADS_BUILT_IN_H

#include "ensemble.h"
#include "lab/runs.h"

/* It is work on one lattice, whose preparation is not timed, or else a campaign. */
struct built_in {
    const char *name, *summary;
    const struct lab_work *work;
    struct ensemble ensembles[MOST_ENSEMBLES];
};

extern const struct built_in app_built_ins[]; /* ends with a name of NULL */

/* A run's values are an array of numbers. */
bool app_run_built_in(struct job *job, const struct trial *trial, struct runs *runs);

#endif
