/* Finds what work would cost by running its real builders on a twin of the lattice. There, fields have no
 * memory, steps are added up and dropped, and no call waits or talks to another rank.
 *
 * Every number of every result is 1. So no source seems to be zero, and a solver's members all seem finished
 * the first time that it looks. Code that would then go astray asks lt_is_dry(). */
#ifndef LT_RUNTIME_LATTICE_DRY_RUN_H
#define LT_RUNTIME_LATTICE_DRY_RUN_H

#include "runtime/lattice/lattice.h"

/* This rank's part. Seconds are the cost model's, for the worker with the most to do. */
struct lt_count {
    double peak_bytes, kept_bytes; /* of fields and results, beyond those that there were */
    double flops, bytes;           /* that the codelets declare */
    double seconds;                /* outside solvers' iterations */
    double seconds_per_iteration;  /* the mean of those, or 0 */
    int iterations;                /* that were submitted */
};

/* The twin, or NULL on an error. It belongs to one thread. */
lattask_lattice *lt_dry_run_begin(const lattask_lattice *lattice);

static inline bool lt_is_dry(const lattask_lattice *lattice)
{
    return lattice->runtime->memory.is_dry;
}

/* All since the beginning or the last call. Zeros for NULL. */
struct lt_count lt_dry_run_take(lattask_lattice *twin);

/* After what was made on the twin has been freed. Accepts NULL. */
void lt_dry_run_end(lattask_lattice *twin);

#endif
