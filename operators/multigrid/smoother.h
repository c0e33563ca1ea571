/* The smoother: a polynomial that approximates the inverse of M = A (1 - J) on the even sites, which is
 * A (1 - J^2). It needs no sums, and a step is two hops with nothing beside them. */
#ifndef LT_OPERATORS_MULTIGRID_SMOOTHER_H
#define LT_OPERATORS_MULTIGRID_SMOOTHER_H

#include "operators/algebra/operator.h"

#include <lattask/multigrid.h>

/* factors[0] (1 + factors[1] J^2 (1 + factors[2] J^2 (...))) A^-1 */
struct lt_polynomial {
    int degree;
    double factors[LATTASK_MAX_SMOOTHING + 1];
};

/* Waits while it finds the one that leaves the least residual of noise. */
struct lt_polynomial lt_fit_smoother(lattask_operator *m, int degree);

struct lt_smoother_fields {
    lattask_field *divided, *odd, *sum;
};

void lt_smoother_fields_free(struct lt_smoother_fields *fields);

/* The polynomial times r, as a term for a pass that follows. */
struct lt_term lt_smooth_residual(const lattask_operator *m, const struct lt_polynomial *polynomial,
                                  lattask_field *r, struct lt_smoother_fields *fields);

#endif
