/* Subspaces: any number of vectors, such as eigenvectors, and dense linear algebra on them.
 *
 * The vectors lie in panels, each a field of LATTASK_PANEL members. StarPU moves panels one by one, so a
 * subspace may be larger than a GPU's memory.
 *
 * A matrix is an array on the host, by rows, with the real and then the imaginary part of each element.
 * Scalars and the Lie algebra ignore imaginary parts. */
#ifndef LATTASK_SUBSPACE_H
#define LATTASK_SUBSPACE_H

#include <lattask/field.h>

LATTASK_BEGIN_DECLARATIONS

typedef struct lattask_subspace lattask_subspace;

enum { LATTASK_PANEL = 12 };

/* So many vectors of any kind but links, in double or single precision, all zero. */
lattask_status lattask_subspace_create(lattask_space space, lattask_precision precision, int count,
                                       lattask_subspace **subspace);
void lattask_subspace_free(lattask_subspace *subspace);

int lattask_subspace_count(const lattask_subspace *subspace);

/* The field with the vectors from LATTASK_PANEL * index on, or NULL past the last. It belongs to the
 * subspace. Its members beyond the count are zero, and must stay so. */
lattask_field *lattask_subspace_panel(const lattask_subspace *subspace, int index);

/* Copy between the members of x, which may have any precision, and as many vectors from `first` on. */
lattask_status lattask_subspace_get(const lattask_subspace *v, int first, lattask_field *x);
lattask_status lattask_subspace_set(lattask_subspace *v, int first, lattask_field *x);

/* Wait for matrix[i][j] = (v_i, w_j), or (v_i, x_j) for the members of x. Both have one precision, in which
 * each x-y plane is summed. */
lattask_status lattask_subspace_gram(const lattask_subspace *v, const lattask_subspace *w, double *matrix);
lattask_status lattask_subspace_dots(const lattask_subspace *v, lattask_field *x, double *matrix);

/* x_j += the sum of v_i matrix[i][j]. x has the precision of v, and is none of its panels. */
lattask_status lattask_subspace_combine(const lattask_subspace *v, const double *matrix, lattask_field *x);

/* v_j = the sum of v_i matrix[i][j], for so many columns, which become its count. There are no more of those
 * than vectors. It works in place, with a few panels of scratch. */
lattask_status lattask_subspace_rotate(lattask_subspace *v, const double *matrix, int columns);

LATTASK_END_DECLARATIONS

#endif
