/* Conjugate gradients for a batch of systems A x = b, with A hermitian and positive.
 *
 * The scalars live in data handles, so iterations are submitted without waiting. Each member stops on its
 * own, at the iteration that its data decide; once all have, the iterations still queued do nothing.
 *
 * Below double precision, a reliable update comes after a fixed number of iterations: it adds their progress
 * to x and puts the true residual in place of the iterated one, both in double, and keeps the direction. A
 * member whose residual has fallen as far as the precision can be trusted waits for it. So no member's
 * updates depend on another's. In half precision only p and A p are packed; r and x stay single. */
#ifndef LT_OPERATORS_SOLVERS_CG_H
#define LT_OPERATORS_SOLVERS_CG_H

#include "operators/solvers/shifts.h"

struct lt_operator {
    /* Submits out = A in, in the fields' precision, and dot = Re (in, out) for each member unless that is
     * NULL. */
    void (*apply)(void *context, lattask_field *out, lattask_field *in, struct lt_scalars *dot);
    /* Is shown the members' state whenever the host has looked at it. */
    void (*observe)(void *context, const struct lt_member_state *members);
    void *context;
};

/* Waits while it solves from x = 0. x and b are in double precision, and b, of length 1, is used up. Of each
 * member, the caller sets rr, target, iterations, max_iterations and running, and gets the final state. The
 * shifted systems, if any, are solved along with it. */
void lt_cg(const struct lt_operator *a, lattask_field *x, lattask_field *b, lattask_precision precision,
           struct lt_member_state *members, struct lt_shift *shifts, int shift_count);

/* Submits so many iterations in double precision, for a b shorter than 1e10, and never looks at them. */
void lt_cg_blindly(const struct lt_operator *a, lattask_field *x, lattask_field *b, int iterations);

#endif
