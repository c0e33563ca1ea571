/* The best eigenpairs that a Lanczos basis V holds of a filter p, from H = V^dagger p V.
 *
 * Pairs that have converged are locked: they come first in the basis, and take no part in H's eigenproblem.
 * Or the copies of a degenerate value that rounding brings in would keep mixing with them. */
#ifndef LT_OPERATORS_EIGEN_RITZ_H
#define LT_OPERATORS_EIGEN_RITZ_H

#include "operators/subspaces/products.h"

struct lt_ritz_pair {
    double value;
    double allowance; /* for its residual, and so for its value */
    bool has_converged;
    int place; /* among the locked, or after those among H's eigenvectors */
};

struct lt_ritz {
    const lattask_subspace *basis;
    double accuracy; /* the allowance, over the value's distance from -1 */
    int size, locked;
    struct lt_matrix h;                                 /* its upper triangle, up to the size */
    lt_complex remainder[LATTASK_PANEL][LATTASK_PANEL]; /* the Gram matrix of what p V has outside V */
    struct lt_ritz_pair *pairs;                         /* ascending, with the converged first among equals */
    double *values;
    struct lt_matrix vectors;
};

/* For a basis of up to so many vectors. It must be freed after an error too. */
struct lt_ritz lt_ritz_new(const lattask_subspace *basis, int capacity, double accuracy);
void lt_ritz_free(struct lt_ritz *ritz);

/* Finds at least so many lowest pairs. */
void lt_ritz_find(struct lt_ritz *ritz, int count);

/* Makes so many of those the basis. */
void lt_ritz_keep(struct lt_ritz *ritz, int count);

#endif
