/* Eigenpairs, and how they know their operator. */
#ifndef LT_OPERATORS_EIGEN_PAIRS_H
#define LT_OPERATORS_EIGEN_PAIRS_H

#include "operators/algebra/operator.h"
#include "operators/subspaces/subspace.h"

#include <lattask/eigen.h>

/* What an operator makes of two fixed fields of Z2 noise, y and z, in units of |z|^2. A constant that is
 * added to it changes the mean alone. Files hold this, so its definition is fixed. */
struct lt_signature {
    double mean;     /* (z, A z) */
    double spread;   /* |(A - mean) z|, in units of |z| */
    double cross[2]; /* (y, (A - mean) z) */
};

struct lattask_eigenpairs {
    lattask_eigen_info info;
    lattask_subspace *vectors;
    struct lt_signature signature;
    double *values, *residuals; /* those of `info` */
};

/* Takes the vectors over, even on an error, and has their count and precision. All else is zero. */
lattask_eigenpairs *lt_eigenpairs_new(lattask_subspace *vectors);

/* Whether the pairs spare enough iterations on their operator plus that shift. */
bool lt_deflation_pays(const lattask_eigenpairs *pairs, double shift);

/* These wait. The second gives a - the operator with that signature, and fails unless that is a constant. */
struct lt_signature lt_signature_of(lattask_operator *a);
double lt_shift_from(struct lt_signature signature, lattask_operator *a);

/* The same for the pairs' operator, after a check of the space. */
double lt_shift_from_pairs(const lattask_eigenpairs *pairs, lattask_operator *a);

#endif
