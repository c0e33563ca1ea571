/* The heavy-quark residual. */
#ifndef LT_CODELETS_ALGEBRA_RELATIVE_RESIDUAL_H
#define LT_CODELETS_ALGEBRA_RELATIVE_RESIDUAL_H

#include <lattask/kernel.h>

/* Sums |r|^2 / |x|^2, or 1 where x is zero, over the sites of each member. A part is a member. */
struct lt_relative_residual {
    struct lattask_local r, x;
    int reals; /* of a member */
};

extern const struct lattask_codelet lt_relative_residual_codelet;

#endif
