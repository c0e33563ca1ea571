/* The clover term A = 1 - kappa c_sw sum over mu < nu of gamma_mu gamma_nu F_mu_nu, and its inverse.
 *
 * Each is a hermitian 6x6 block for each chirality, in segments (site/segments.h): the diagonal as three
 * pairs, and then what lies below it, row by row. */
#ifndef LT_CODELETS_WILSON_CLOVER_H
#define LT_CODELETS_WILSON_CLOVER_H

#include <lattask/kernel.h>

enum {
    LT_CHIRALITIES = 2,
    LT_BLOCK_COMPONENTS = 18,
    LT_CLOVER_REALS = 2 * LT_CHIRALITIES * LT_BLOCK_COMPONENTS
};

#define LT_BELOW_DIAGONAL(row, column) (3 + (row) * ((row)-1) / 2 + (column))

/* A part is a chirality. It reads the box one site around. The maximum marks the first site where A is
 * singular. */
struct lt_clover {
    struct lattask_local term, inverse;
    struct lattask_stencil gauge;
    double coefficient; /* kappa c_sw */
};

extern const struct lattask_codelet lt_clover_codelet;

#endif
