/* Applies the Wilson hopping term D and the clover term A. */
#ifndef LT_OPERATORS_DIRAC_WILSON_HOP_H
#define LT_OPERATORS_DIRAC_WILSON_HOP_H

#include "operators/dirac/wilson/fields.h"

enum lt_clover_use { LT_NO_CLOVER, LT_TERM_ON_X, LT_INVERSE_ON_ALL };

/* product.out = scale D product.in + x, with the clover term where it says. `in` or `x` may be NULL. */
void lt_wilson_hop(lattask_wilson *wilson, lattask_product product, double scale, lattask_field *x,
                   enum lt_clover_use use);

#endif
