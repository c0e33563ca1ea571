/* The low modes' part of a staggered quark's M^-1, as all_to_all.h defines it, applied to sources. */
#ifndef LT_OPERATORS_MEASURE_LOW_MODES_PROPAGATOR_H
#define LT_OPERATORS_MEASURE_LOW_MODES_PROPAGATOR_H

#include "operators/subspaces/dense.h"

#include <lattask/staggered.h>

/* Waits for what turns the pairs' values into eigenvalues of -D^2. It fails unless they are of these links.
 */
double lt_shift_of_modes(lattask_staggered *links, const lattask_eigenpairs *pairs);

/* (v, b) and (v, D b), with a row for each mode v and a column for each member of b. The second is minus the
 * overlap with the mode's partner D v. */
struct lt_overlaps {
    struct lt_matrix own, hopped;
};

/* Waits. `b` is in double precision, on both parities. */
struct lt_overlaps lt_overlaps_with_modes(lattask_staggered *links, const lattask_eigenpairs *pairs,
                                          lattask_field *b);
void lt_overlaps_free(struct lt_overlaps overlaps);

struct lt_low_propagator {
    lattask_staggered *links;
    const lattask_eigenpairs *pairs;
    double shift; /* lt_shift_of_modes() */
};

/* Sets an x for each mass. It is zero for quarks on other links. */
void lt_apply_low_propagator(const struct lt_low_propagator *low, const lattask_staggered *links, int count,
                             const double *masses, lattask_field *const *x, lattask_field *b);

#endif
