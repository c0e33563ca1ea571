/* Conjugate gradients for a batch of systems A x = b, with A hermitian and positive. Iterations are submitted
 * ahead (runs.h), and below double precision reliable updates mend them (reliable.h). */
#ifndef LT_OPERATORS_SOLVERS_CG_H
#define LT_OPERATORS_SOLVERS_CG_H

#include "operators/solvers/attempt.h"
#include "operators/solvers/shifts.h"

struct lt_hermitian_operator {
    /* Submits out = A in, in the fields' precision, and dot = Re (in, out) for each member unless that is
     * NULL. */
    void (*apply)(const void *context, lattask_field *out, lattask_field *in, lattask_result *dot);
    const void *context;
};

/* x and b are in double precision, and b is used up. Any shifted systems are solved along with it. */
struct lt_cg_system {
    struct lt_hermitian_operator a;
    lattask_field *x, *b;
    lattask_precision precision; /* of the iteration */
    struct lt_shift *shifts;
    int shift_count;
};

/* Waits while it solves from x = 0, for the b that the attempt has scaled. */
void lt_cg(struct lt_cg_system system, struct lt_attempt *attempt);

/* Submits so many iterations in double precision, for a b shorter than 1e10, and never looks at them. */
void lt_cg_iterate(struct lt_hermitian_operator a, lattask_field *x, lattask_field *b, int iterations);

#endif
