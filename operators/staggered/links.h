/* Staggered links, and the stencil on them. */
#ifndef LT_OPERATORS_STAGGERED_LINKS_H
#define LT_OPERATORS_STAGGERED_LINKS_H

#include "runtime/submit.h"

#include <lattask/staggered.h>

/* Links never change, so their copies in lower precisions, made on first use, cannot go stale. */
struct lattask_links {
    lattask_lattice *lattice;
    lattask_precision precision;
    int hops; /* per direction */
    lattask_field *fields[LT_PRECISIONS];
};

/* out = scale D in + a x, and dot = Re (x, out), on the sites of `out` with this parity. `x` and `dot` may be
 * NULL. */
struct lt_hopping {
    lattask_field *out, *in, *x;
    double scale, a;
    lattask_parity parity; /* 0 is all */
    struct lt_scalars *dot;
};

void lt_hop(lattask_links *links, struct lt_hopping hopping);

/* The links in a precision no higher than their own. */
lattask_field *lt_links_in(lattask_links *links, lattask_precision precision);

#endif
