/* What the built-in workloads are made of: work on one gauge field that is known beforehand, so that a
 * simulation can run it too. Calls give false where the library has failed, and that has the message. */
#ifndef APP_LAB_WORKLOADS_WORK_H
#define APP_LAB_WORKLOADS_WORK_H

#include <lattask/lattask.h>

#include <jansson.h>

/* Starts as zeros, but for the first three. */
struct lab_fields {
    lattask_lattice *lattice;
    lattask_field *gauge; /* borrowed */
    json_t *values;       /* likewise: an array that gets what is computed, or NULL not to wait for that */
    lattask_field *smoothed, *source, *solution;
    lattask_smoother *smoother;
    lattask_staggered *links;
    lattask_subspace *vectors;
    lattask_wilson *wilson;
    lattask_operator *solver;
    lattask_result *result;
};

/* `length` scales it. */
struct lab_work {
    const char *name;
    bool (*prepare)(struct lab_fields *fields, int length);
    bool (*run)(struct lab_fields *fields, int length); /* which may be shorter than it was prepared for */
    bool needs_gauge;                                   /* to run, and not only to prepare */

    /* Of both, for a campaign's graph; NULL for work that is in none. */
    bool (*estimate)(const lattask_lattice *lattice, int length, lattask_cost *cost);

    /* Unless NULL, the memory that a GPU is allowed, for these extents and so many tiles. */
    double (*gpu_bytes)(const int dims[4], int tiles, int length);
};

extern const struct lab_work app_cg_work, app_smear_work, app_flow_work, app_low_mode_work,
    app_multigrid_work;

/* A rough field, which differs with its number. */
bool app_lab_gauge(lattask_lattice *lattice, int number, lattask_field **gauge);

void app_lab_fields_free(const struct lab_fields *fields);

static inline bool app_succeeds(lattask_status status)
{
    return status == LATTASK_OK;
}

#endif
