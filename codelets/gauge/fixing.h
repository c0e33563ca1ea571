/* Gauge fixing. The links stay as they are, and only the transformation g changes, which halves the bytes of
 * a sweep. The first `dims` directions are the fixed ones. */
#ifndef LT_CODELETS_GAUGE_FIXING_H
#define LT_CODELETS_GAUGE_FIXING_H

#include <lattask/kernel.h>

/* Moves g past its best value at each site of one parity, by omega times the way there. `others` is g on the
 * other parity. A time slice whose entry in `running` is zero is left alone. */
struct lt_relax_gauge {
    struct lattask_local g;
    struct lattask_stencil others, gauge;
    struct lattask_scalars running;
    double omega;
    int dims;
};

/* Sums Re Tr of the transformed links that meet at a site, and Tr Delta Delta^dagger. `g` is on both
 * parities, or absent. */
struct lt_gauge_theta {
    struct lattask_stencil gauge, g;
    int dims;
};

extern const struct lattask_codelet lt_relax_gauge_codelet, lt_gauge_theta_codelet;

#endif
