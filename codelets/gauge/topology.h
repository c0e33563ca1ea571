/* The field strength F, as energy and topological charge. */
#ifndef LT_CODELETS_GAUGE_TOPOLOGY_H
#define LT_CODELETS_GAUGE_TOPOLOGY_H

#include <lattask/kernel.h>

enum { LT_DUAL_PAIRS = 3 };

/* Part k takes the plane (k, t) and its dual, and sums -Tr F^2 of both, and -Tr of their product. The clover
 * reads the box one site around, and the five loops (hep-lat/0203008) three. The links are in SU(3). */
struct lt_topology {
    struct lattask_stencil gauge;
};

extern const struct lattask_codelet lt_clover_topology_codelet, lt_five_loop_topology_codelet;

#endif
