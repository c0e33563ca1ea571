/* The fields behind a Wilson operator. */
#ifndef LT_OPERATORS_DIRAC_WILSON_FIELDS_H
#define LT_OPERATORS_DIRAC_WILSON_FIELDS_H

#include "operators/dirac/twist.h"
#include "runtime/operations/submit.h"

#include <lattask/multigrid.h>

/* Without a clover term, the last two are NULL. */
struct lt_wilson_fields {
    lattask_field *links, *third_rows, *term, *inverse;
};

/* Its fields never change, so their copies in lower precisions, made on first use, cannot go stale. */
struct lattask_wilson {
    lattask_lattice *lattice;
    lattask_wilson_options options;
    double twist_phases[LT_TWIST_ANGLES][2];
    struct lt_wilson_fields fields[LT_PRECISIONS];
    pthread_mutex_t lock;         /* on making those copies */
    lattask_multigrid *multigrid; /* made on first use too */
    pthread_mutex_t multigrid_lock;
};

const struct lt_wilson_fields *lt_wilson_in(lattask_wilson *wilson, lattask_precision precision);

#endif
