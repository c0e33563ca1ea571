/* What measurements and costs share with the public solver. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_SOLVE_H
#define LT_OPERATORS_DIRAC_STAGGERED_SOLVE_H

#include <stdbool.h>

/* Fails unless a solve takes these. */
bool lt_check_masses(int count, const double *masses);

#endif
