/* Galerkin's coarse operator P^dagger M P, for any M that couples only nearest neighbours. */
#ifndef LT_OPERATORS_MULTIGRID_GALERKIN_H
#define LT_OPERATORS_MULTIGRID_GALERKIN_H

#include "operators/multigrid/transfer.h"

/* Columns of the matrices at each coarse site. Links are numbered 2 mu + backward. */
struct lt_galerkin {
    lattask_field *diagonal, *links[LT_COARSE_LINKS];
};

/* M and the transfer are on both parities. It must be freed after an error too. */
struct lt_galerkin lt_galerkin_of(lattask_operator *m, const struct lt_transfer *transfer);
void lt_galerkin_free(struct lt_galerkin *galerkin);

#endif
