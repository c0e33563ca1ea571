/* Graphs whose work is known beforehand, so that a simulation can run them too. */
#ifndef APP_LAB_WORKLOADS_H
#define APP_LAB_WORKLOADS_H

#include "cli/job.h"

enum { MOST_CONFIGURATIONS = 3, LAB_RESULTS = 2 };

/* One configuration's fields. */
struct lab_fields {
    lattask_field *gauge, *smoothed, *source, *solution;
    lattask_smoother *smoother;
    lattask_staggered *links;
    lattask_result *results[LAB_RESULTS];
    size_t counts[LAB_RESULTS];
};

struct workload {
    const char *name, *summary;
    int configurations;
    bool (*prepare)(struct job *job, struct lab_fields *fields);

    /* Submits without waiting. `length` scales the work. */
    bool (*submit)(struct job *job, struct lab_fields *fields, int length);
};

extern const struct workload app_workloads[]; /* ends with a name of NULL */

/* Waits for the results, and adds their values to the array. */
bool app_lab_fields_collect(struct job *job, struct lab_fields *fields, json_t *values);

/* A rough gauge field, which the workload's `prepare` goes on from. */
bool app_lab_fields_begin(struct job *job, struct lab_fields *fields, int number);
void app_lab_fields_end(struct lab_fields *fields);

#endif
