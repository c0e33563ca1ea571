/* The cases that `lattask bench` times, and the fields that they work on. */
#ifndef APP_BENCH_WORKBENCH_H
#define APP_BENCH_WORKBENCH_H

#include "command/job.h"

enum { MAX_SETS = 16, SEED = 1, ROUGH_SWEEPS = 6, THERMAL_BETA = 6, BENCH_MESONS = 8 };

struct bench_case;

/* A case cycles through `sets` copies of its fields, so that no cache holds them. */
struct workbench {
    struct job *job;
    int vectors;                        /* of the all-to-all cases */
    lattask_field *rough;               /* shared by all cases, and never changed */
    lattask_staggered *links[MAX_SETS]; /* of the rough field; made when first needed, and shared too */
    lattask_field *thermal;             /* likewise */
    lattask_eigenpairs *modes;          /* of the thermal field, likewise */

    /* The present case's own */
    const struct bench_case *which;
    int sets;
    lattask_field *source;
    lattask_field *fields[2 * MAX_SETS];
    lattask_result *result;
    lattask_smoother *smoothers[MAX_SETS];
    lattask_wilson *wilsons[MAX_SETS];
    lattask_multigrid *multigrid;
    lattask_action *action;
    lattask_hisq *hisq;
    lattask_staggered *thermal_links;
    lattask_subspace *subspace;
    double *matrix;
    uint32_t updates;
    int iterations; /* the most that a whole solve has taken */
};

struct bench_case {
    const char *name; /* NULL ends the table */
    const char *what;
    bool (*prepare)(struct workbench *bench);

    /* Submits `count` operations and waits. Returns the number that it did, or 0 after a failure. */
    int (*run)(struct workbench *bench, int count);

    /* Unless NULL, restores the fields before each batch, off the clock. Such batches are short. */
    bool (*reset)(struct workbench *bench);

    measurement *measure;
    lattask_smearing smearing;
    lattask_flow_action flow;
    lattask_status (*pass)(lattask_field *x, lattask_field *y, lattask_result *result);
    lattask_precision precision; /* of the vectors, or of a solver's iteration */
    bool has_spins;
    int members;        /* of a batch of vectors, which share an operation's time; otherwise 1 */
    int bytes_per_site; /* that one operation touches, per site of the lattice; 0 where it cannot cycle */
    int fixed_count;    /* operations in a batch; 0 leaves that to the clock */
    double mass;        /* of a whole solve, in place of the usual ones */
    double kappa;       /* of clover quarks */
    int modes;          /* that it finds, or deflates */
    int masses;         /* of a whole solve. Those take long, and run only when they are named. */
    const char *mesons[BENCH_MESONS];
};

extern const struct bench_case app_bench_cases[];

/* Makes the rough field, and measures its plaquette. */
bool app_workbench_open(struct workbench *bench, double *plaquette);

/* Frees the present case's fields. */
void app_workbench_clear(struct workbench *bench);

void app_workbench_close(struct workbench *bench);

/* Makes `links` for each set, unless they are there. */
bool app_workbench_links(struct workbench *bench);

/* Makes `thermal`, unless it is there. */
bool app_workbench_thermalize(struct workbench *bench);

/* A batch of the present case's kind; and `source` as one, full of noise. */
bool app_workbench_vector(struct workbench *bench, lattask_precision precision, lattask_parity parity,
                          lattask_field **vector);
bool app_workbench_source(struct workbench *bench, lattask_precision precision, lattask_parity parity);

/* Makes that source on the even sites, and in `fields` a ring of odd and even batches, two for each set. */
bool app_workbench_ring(struct workbench *bench);

/* Counts their iterations, and fails unless all have converged. */
bool app_workbench_note_solves(struct workbench *bench, const lattask_solve_report *reports, int count);

#endif
