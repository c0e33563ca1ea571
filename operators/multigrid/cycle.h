/* The multigrid cycle: an approximate inverse of M on the even sites, which never waits. */
#ifndef LT_OPERATORS_MULTIGRID_CYCLE_H
#define LT_OPERATORS_MULTIGRID_CYCLE_H

#include "operators/multigrid/set_up.h"

/* M is on both parities, at that kappa. The cycle keeps M and the set-up. */
lattask_operator *lt_cycle_of(const lattask_multigrid *multigrid, lattask_operator *m, double kappa);

#endif
