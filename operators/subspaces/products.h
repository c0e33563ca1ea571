/* Products of a subspace with fields and with small matrices. */
#ifndef LT_OPERATORS_SUBSPACES_PRODUCTS_H
#define LT_OPERATORS_SUBSPACES_PRODUCTS_H

#include "operators/subspaces/dense.h"
#include "operators/subspaces/subspace.h"

/* The matrices have a row for each vector, and columns for the first members of x. */

/* Waits for out_ij = (v_i, x_j). */
void lt_subspace_dots(const lattask_subspace *v, lattask_field *x, struct lt_matrix out);

/* x_j += factor times the sum of v_i c_ij. */
void lt_subspace_add(const lattask_subspace *v, double factor, struct lt_matrix c, lattask_field *x);

/* x_j = the sum of v_i c_ij, and the members without a column are zero. */
void lt_subspace_expand(const lattask_subspace *v, struct lt_matrix c, lattask_field *x);

/* The first and the last of those, with the same bits, for vectors that are used again and again. The cores
 * take the panels that the GPUs have no room for, if they are quicker than the bus. */
void lt_shared_dots(const lattask_subspace *v, lattask_field *x, struct lt_matrix out);
void lt_shared_expand(const lattask_subspace *v, struct lt_matrix c, lattask_field *x);

/* v_j = the sum of v_i c_ij. The panels beyond those hold anything afterwards. */
void lt_subspace_rotate(const lattask_subspace *v, struct lt_matrix c);

/* The scratch that it takes. */
int lt_panels_to_rotate(int columns);

#endif
