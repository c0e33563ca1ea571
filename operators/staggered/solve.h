/* What measurements share with the public solver. */
#ifndef LT_OPERATORS_STAGGERED_SOLVE_H
#define LT_OPERATORS_STAGGERED_SOLVE_H

#include <lattask/staggered.h>

/* Fails unless a solve takes these. */
bool lt_check_solve(int count, const double *masses, const lattask_solve_options *options);

#endif
