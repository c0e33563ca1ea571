/* The shifted systems of a multi-shift CG, which cost no application of the operator.
 *
 * Reliable updates cannot mend them, so below double precision they stop where rounding would hide further
 * progress, and the caller refines them. */
#ifndef LT_OPERATORS_SOLVERS_SHIFTS_H
#define LT_OPERATORS_SOLVERS_SHIFTS_H

#include "codelets/krylov/member_state.h"
#include "runtime/lattice/submit.h"

#include <lattask/staggered.h>

/* (A + sigma) x = b. The solver sets x, in double precision, and each member's iterations. */
struct lt_shift {
    double sigma;
    lattask_field *x;
    int iterations[LATTASK_MAX_BATCH];
};

struct lt_shifts {
    struct lt_shift *each; /* by rising sigma */
    int count;
    int following; /* as the host last saw */
    lattask_result *states;
    lattask_field *x[LATTASK_MAX_MASSES], *p[LATTASK_MAX_MASSES]; /* in the precision of CG's residual */
};

/* `r` is CG's first residual. Only `each` and `count`, which may be 0, are set before. */
void lt_shifts_begin(struct lt_shifts *shifts, lattask_field *r, lattask_precision precision,
                     struct lt_member_state *members);

/* Submits what follows one iteration, from its new residual and its scalars. */
void lt_shifts_follow(const struct lt_shifts *shifts, lattask_field *r, lattask_result *state,
                      lattask_result *alpha, lattask_result *beta, lattask_result *running);

/* Submits no more for the shifts that all members are done with. */
void lt_shifts_observe(struct lt_shifts *shifts, const struct lt_member_state *members, int batch);

/* Waits for the iteration counts, and frees what beginning made. */
void lt_shifts_end(struct lt_shifts *shifts, int batch);

#endif
