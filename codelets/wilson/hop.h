/* The Wilson hopping term D, with the clover term or its inverse C in the same pass:
 *
 *     out = C (scale D in + x),    or    out = scale D in + C x,
 *
 * and for each member the sums (with, out) and |out|^2. */
#ifndef LT_CODELETS_WILSON_HOP_H
#define LT_CODELETS_WILSON_HOP_H

#include <lattask/kernel.h>

/* `in`, `x` and `clover` may be absent. Without `with` there are no sums. */
struct lt_wilson_hop {
    struct lattask_local out, links, third_rows;
    struct lattask_stencil in;
    struct lattask_local x, clover, with;
    double scale;
    bool dagger, antiperiodic, clover_on_x;
    double twist[LT_T][2]; /* the phase of a forward hop along x, y and z */
};

/* A part is a member. The first ignores the twist, and has no registers to spare for one. The second needs
 * `in`. */
extern const struct lattask_codelet lt_wilson_hop_codelet, lt_twisted_hop_codelet;

/* Halves a halo of `in`: it keeps the two spins that a hop takes along. Its variant is `dagger`. */
extern const struct lattask_codelet lt_project_spins_codelet;

#endif
