/* Planar Wilson loops, grown one link at a time so that no kernel reads further than the next site. A part is
 * a spatial direction i, and the fields have a matrix for each. */
#ifndef LT_CODELETS_GAUGE_WILSON_LOOPS_H
#define LT_CODELETS_GAUGE_WILSON_LOOPS_H

#include <lattask/kernel.h>

/* A staple goes up in time, one step along i, and down again. This makes it one step taller:
 * out(x) = U_t(x) staples(x + t) U_t(x + i)^dagger. The gauge field itself has those of height 0. */
struct lt_raise_staples {
    struct lattask_local out;
    struct lattask_stencil staples, gauge;
};

/* This makes the loops of that height one step wider: out(x) = staples(x) loops(x + i) U_i(x)^dagger, where
 * absent loops are one. It sums Re Tr out. */
struct lt_widen_loops {
    struct lattask_local out, staples, gauge;
    struct lattask_stencil loops;
};

extern const struct lattask_codelet lt_raise_staples_codelet, lt_widen_loops_codelet;

#endif
