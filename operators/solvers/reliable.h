/* Leads a CG to its end, with reliable updates below double precision.
 *
 * An update adds the latest iterations' progress to the solution and puts the true residual in place of the
 * iterated one, both in double, and keeps the direction. It comes after a fixed number of iterations, and a
 * member whose residual has fallen as far as the precision can be trusted waits for it. So no member's
 * updates depend on another's. */
#ifndef LT_OPERATORS_SOLVERS_RELIABLE_H
#define LT_OPERATORS_SOLVERS_RELIABLE_H

#include "operators/solvers/shifts.h"

/* Below double precision x and r are single, and p and A p alone may be half. */
struct lt_cg {
    struct lt_krylov *krylov;
    lattask_field *p, *ap;
    lattask_result *rr, *p_ap, *alpha, *beta;
    struct lt_shifts shifts;
};

/* Before the start: tells each member how far its residual can be trusted. */
void lt_prepare_updates(struct lt_krylov *krylov);

/* Waits until every member has finished, and leaves their solutions. */
void lt_iterate_reliably(struct lt_cg *cg, lt_iteration *submit);

#endif
