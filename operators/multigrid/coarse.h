/* The operator on a coarse level: M = A (1 - J), where A acts within a site, and J between neighbours. */
#ifndef LT_OPERATORS_MULTIGRID_COARSE_H
#define LT_OPERATORS_MULTIGRID_COARSE_H

#include "operators/algebra/operator.h"
#include "operators/multigrid/galerkin.h"

/* Packed matrices, which never change. */
struct lt_coarse_fields {
    struct lt_grid grid;
    lattask_field *diagonal, *inverse, *jumps;
};

/* For scale G + 1 - scale, where G is Galerkin's operator. They must be freed after an error too. */
struct lt_coarse_fields lt_coarse_fields_for(const struct lt_galerkin *galerkin, const struct lt_grid *grid,
                                             double scale);
void lt_coarse_fields_free(struct lt_coarse_fields *fields);

/* On both parities, in single precision alone. The fields must outlive it. */
lattask_operator *lt_coarse_operator(const struct lt_coarse_fields *fields);

#endif
