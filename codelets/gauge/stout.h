/* Morningstar and Peardon's stout smearing (hep-lat/0311018):
 *
 *     C = rho (the sum of the staples),    Omega = C U^dagger,    iQ = TA(Omega),    out = exp(iQ) U,
 *
 * where TA is the traceless antihermitian part. A stage of the gradient flow is the same with a memory: it
 * adds a multiple of the stage before's iQ. The links are in SU(3). A part is a direction. */
#ifndef LT_CODELETS_GAUGE_STOUT_H
#define LT_CODELETS_GAUGE_STOUT_H

#include <lattask/kernel.h>

/* `before` and `after`, which gets iQ, may be absent or the same. With `after`, only a next stage will read
 * `out`, which then gets no third rows. Directions from `dims` on are copied. */
struct lt_stout {
    struct lattask_local out;
    struct lattask_stencil gauge, loops;
    struct lattask_local before, after;
    double rho, memory;
    int dims;
};

/* The first reads the box one site around. The second takes iQ, weights and all, from the `loops` of
 * rectangles.h, and reads those and the links up to two sites behind. */
extern const struct lattask_codelet lt_stout_plain_codelet, lt_stout_improved_codelet;

#endif
