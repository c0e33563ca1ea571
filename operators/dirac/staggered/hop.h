/* Applies the staggered stencil D. */
#ifndef LT_OPERATORS_DIRAC_STAGGERED_HOP_H
#define LT_OPERATORS_DIRAC_STAGGERED_HOP_H

#include "runtime/operations/submit.h"

#include <lattask/staggered.h>

/* out = scale D in + a x, and dot = Re (x, out), on the sites of `out`. `x` and `dot` may be NULL. */
struct lt_hopping {
    lattask_field *out, *in, *x;
    double scale, a;
    lattask_result *dot;
};

void lt_staggered_hop(lattask_staggered *links, struct lt_hopping hopping);

#endif
