/* The coarse stencil, and the product with one matrix at each site:
 *
 *     out = scale (the sum over mu and both ways of Y_mu in(x +- mu)) + x,    and    out = scale Y in + x.
 *
 * A part is a group of members. */
#ifndef LT_CODELETS_COARSE_PRODUCT_H
#define LT_CODELETS_COARSE_PRODUCT_H

#include "codelets/coarse/blocking.h"

/* The matrices are packed, and the stencil's are numbered 2 mu + backward. `x` may be absent. */
struct lt_coarse_product {
    struct lattask_local out, matrices;
    struct lattask_stencil in;
    struct lattask_local x;
    struct lt_grid grid;
    double scale;
    bool conjugated; /* gamma_5 Y gamma_5 stands for each Y */
};

extern const struct lattask_codelet lt_coarse_hop_x12_codelet, lt_coarse_hop_x4_codelet,
    lt_coarse_hop_x1_codelet, lt_coarse_diagonal_x12_codelet, lt_coarse_diagonal_x4_codelet,
    lt_coarse_diagonal_x1_codelet;

#endif
