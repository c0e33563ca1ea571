/* Eigenproblems on the host. Large ones take minutes, so they end where the lattice's runtime is interrupted.
 */
#ifndef LT_OPERATORS_SUBSPACES_DIAGONALIZE_H
#define LT_OPERATORS_SUBSPACES_DIAGONALIZE_H

#include "operators/subspaces/dense.h"

#include <lattask/runtime.h>

/* Of the real symmetric matrix with that diagonal, and `beside[i]` between rows i and i + 1. The diagonal
 * becomes the ascending eigenvalues, and `beside`, which is as long, is used up. `vectors` is [size][width]
 * and zero; its row i gets the first `width` components of eigenvector i. */
void lt_diagonalize_tridiagonal(const lattask_lattice *lattice, int size, double *diagonal, double *beside,
                                double *vectors, int width);

/* Of the hermitian matrix with this upper triangle: all eigenvalues, ascending, and a new matrix whose
 * columns are the vectors of the `count` lowest. Both fail where an element is not finite. */
struct lt_matrix lt_diagonalize(const lattask_lattice *lattice, struct lt_matrix upper, double *values,
                                int count);

#endif
