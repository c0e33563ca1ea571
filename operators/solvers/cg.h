/* Conjugate gradients for a batch of systems A x = b, with A hermitian and positive.
 *
 * The scalars live in data handles, so iterations are submitted without waiting. Each member stops on its
 * own, at the iteration that its data decide; once all have, the iterations still queued do nothing. */
#ifndef LT_OPERATORS_SOLVERS_CG_H
#define LT_OPERATORS_SOLVERS_CG_H

#include "codelets/vector/cg_scalars.h"
#include "runtime/submit.h"

struct lt_operator {
    /* Submits out = A in, and dot = Re (in, out) for each member. */
    void (*apply)(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot);
    /* Is shown the members' state whenever the host has looked at it. */
    void (*observe)(void *context, const struct lt_cg_member *members);
    void *context;
};

/* Waits while it solves from x = 0. `r` comes in as b, and `members` as the state to start from; they leave
 * as the iterated residual and the final state. */
void lt_cg(const struct lt_operator *a, lattask_field *x, lattask_field *r, struct lt_cg_member *members);

#endif
