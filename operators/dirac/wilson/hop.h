/* Applies the Wilson hopping term D, the clover term A, and the operators that are made of them. */
#ifndef LT_OPERATORS_DIRAC_WILSON_HOP_H
#define LT_OPERATORS_DIRAC_WILSON_HOP_H

#include "operators/dirac/wilson/fields.h"
#include "operators/solvers/linear.h"

enum lt_clover_use { LT_NO_CLOVER, LT_TERM_ON_X, LT_INVERSE_ON_ALL };

/* product.out = scale D product.in + x, with the clover term where it says. `in` or `x` may be NULL. */
void lt_wilson_hop(lattask_wilson *wilson, struct lt_product product, double scale, lattask_field *x,
                   enum lt_clover_use use);

/* M = A - kappa D */
void lt_wilson_apply(lattask_wilson *wilson, struct lt_product product);

/* A - kappa^2 D A^-1 D on one parity. `between` is scratch on the other. */
void lt_wilson_apply_reduced(lattask_wilson *wilson, struct lt_product product, lattask_field *between);

#endif
