/* Block Lanczos with thick restarts, for the lowest eigenvectors of a filtered operator. */
#ifndef LT_OPERATORS_EIGEN_LANCZOS_H
#define LT_OPERATORS_EIGEN_LANCZOS_H

#include "operators/eigen/survey.h"
#include "operators/subspaces/orthonormal.h"

/* The numbers of vectors for a count. */
struct lt_lanczos_sizes {
    int filtered; /* that the filter must pick out */
    int capacity; /* of the basis: whole panels, or the whole space */
};

struct lt_lanczos_sizes lt_lanczos_sizes(int count, int64_t dimension);

struct lt_search {
    lattask_operator *a;
    struct lt_progress progress;
    struct lt_spectrum spectrum;
    double tolerance;
    int count;
    int sure;                /* of those, the vectors that are known to be the lowest */
    lattask_subspace *basis; /* a panel more than the capacity */
};

/* Waits, and leaves the vectors at the start of the basis, even where the restarts run out. */
void lt_lanczos(struct lt_search *search);

#endif
