/* A first approximation to M^-1 b for several masses at once, by multi-shift CG. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_MULTI_MASS_H
#define LT_OPERATORS_DIRAC_STAGGERED_MULTI_MASS_H

#include "operators/solvers/problem.h"

#include <lattask/staggered.h>

struct lt_quark {
    double mass;
    lattask_field *x;
    lattask_solve_report *reports;
    bool x_is_zero;
};

/* The masses rise, and each x is zero. It adds to those where that pays, and to their reports' iterations. */
void lt_approximate_together(lattask_staggered *links, const struct lt_problem *problem,
                             struct lt_quark *quarks, int count);

#endif
