/* A first approximation to M^-1 b for several masses at once, by multi-shift CG. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_MULTI_MASS_H
#define LT_OPERATORS_DIRAC_STAGGERED_MULTI_MASS_H

#include "operators/solvers/multi_shift.h"

#include <lattask/staggered.h>

/* The masses rise, and each x is zero. It adds to those where that pays, and to their reports' iterations. */
void lt_approximate_together(lattask_staggered *links, const lattask_solve_options *options, lattask_field *b,
                             struct lt_solution *quarks, int count);

#endif
