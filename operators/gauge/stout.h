/* The stout step, of which stout smearing and the flow are made. docs/conventions.md defines Z. */
#ifndef LT_OPERATORS_GAUGE_STOUT_H
#define LT_OPERATORS_GAUGE_STOUT_H

#include "operators/gauge/smoother.h"

/* out = exp(X) in, with X = rho Z(epsilon) + memory `before`. X is kept in `after`. Those two may be NULL.
 * A step with `after` is a stage for the next one to read, and leaves the third rows of `out` unwritten. */
struct lt_stout_step {
    lattask_field *out, *in;
    int dims;
    double rho, epsilon;
    double memory;
    lattask_field *before, *after;
};

void lt_stout(lattask_smoother *smoother, struct lt_stout_step step);

/* The rates at which Z(epsilon) damps the waves at the corners of the Brillouin zone lie between these. */
void lt_stout_damping(int dims, double epsilon, double rates[2]);

#endif
