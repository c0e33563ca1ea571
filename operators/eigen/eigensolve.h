/* What planning needs of the eigensolver. */
#ifndef LT_OPERATORS_EIGEN_EIGENSOLVE_H
#define LT_OPERATORS_EIGEN_EIGENSOLVE_H

#include "operators/eigen/pairs.h"

/* For a dry run, whose numbers would lead lattask_eigensolve() astray. It takes the same memory, and makes
 * an average Lanczos step, with a filter of that degree. */
lattask_eigenpairs *lt_rehearse_eigensolve(lattask_operator *a, int count,
                                           const lattask_eigen_options *options, int degree);

#endif
