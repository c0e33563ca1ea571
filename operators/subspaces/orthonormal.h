/* Makes the panels of a subspace orthonormal, one after another. Both calls wait. */
#ifndef LT_OPERATORS_SUBSPACES_ORTHONORMAL_H
#define LT_OPERATORS_SUBSPACES_ORTHONORMAL_H

#include "operators/subspaces/products.h"

#include <float.h>

static inline double lt_epsilon_of(lattask_precision precision)
{
    return precision == LATTASK_DOUBLE ? DBL_EPSILON : (double)FLT_EPSILON;
}

/* Takes the vectors before `first` out of the panel that begins there. `overlaps` gets what it had of them.
 */
void lt_project_out(const lattask_subspace *v, int first, struct lt_matrix overlaps);

/* After that, turns its first `width` members as little as can be into orthonormal ones, and zeroes the
 * others. Noise stands in for directions that they lack. `gram`, unless NULL, gets the Gram matrix that the
 * panel had. */
void lt_orthonormalize(const lattask_subspace *v, int first, int width, lt_complex (*gram)[LATTASK_PANEL]);

#endif
