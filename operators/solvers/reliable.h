/* CG's reliable updates, below double precision.
 *
 * An update adds the latest iterations' progress to the solution and puts the true residual in place of the
 * iterated one, both in double, and keeps the direction. It comes after a fixed number of iterations, and a
 * member whose residual has fallen as far as the precision can be trusted waits for it. So no member's
 * updates depend on another's. */
#ifndef LT_OPERATORS_SOLVERS_RELIABLE_H
#define LT_OPERATORS_SOLVERS_RELIABLE_H

#include "operators/solvers/cg_state.h"

/* The factor by which |r|^2 may fall between updates; 0 where there are none. */
double lt_trusted_fall(lattask_precision precision);

/* How many iterations may pass without an update finding a smaller residual. */
int lt_patience(lattask_precision precision);

struct lt_planned_run {
    int length;
    bool ends_in_update;
};

/* The next run, which goes no further than the next update. */
struct lt_planned_run lt_plan_run(const struct lt_cg_state *cg);

/* Comes last in an open run. */
void lt_reliable_update(struct lt_cg_state *cg);

#endif
