/* The staggered M = 2m + D on both parities, and M^dagger M = 4m^2 - D^2 on one. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_OPERATOR_H
#define LT_OPERATORS_DIRAC_STAGGERED_OPERATOR_H

#include "operators/algebra/operator.h"

#include <lattask/staggered.h>

/* About the largest eigenvalue of -D^2. */
#define LT_LARGEST_SQUARE 24.0

lattask_operator *lt_staggered_operator(lattask_staggered *links, double mass, lattask_parity parity);

/* Fails unless M on both parities takes these. */
bool lt_check_masses(int count, const double *masses);

bool lt_check_solvable(const lattask_staggered *links);

#endif
