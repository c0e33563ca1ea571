/* The staggered stencils: out = scale D in + a x, and the sum of Re (x, out) for each member.
 *
 * A site holds every link that it reads, ready to multiply: for each direction in turn the hops +1 and -1
 * and, in an improved stencil, +3 and -3. A backward link is already minus the adjoint, and phases and the
 * boundary's sign are folded in. So links stream through memory in order, and need no halo. */
#ifndef LT_CODELETS_STAGGERED_STENCIL_H
#define LT_CODELETS_STAGGERED_STENCIL_H

#include "runtime/codelet.h"

enum { LT_NAIVE_HOPS = 2, LT_IMPROVED_HOPS = 4 };

/* `x` may be absent, and the sums are then zero. */
struct lt_stencil {
    struct lt_operand out, links, in, x;
    double scale, a;
};

/* A part is one member, or for `x3` three that share each link. */
extern const struct lt_codelet lt_naive_stencil_codelet, lt_naive_stencil_x3_codelet,
    lt_improved_stencil_codelet, lt_improved_stencil_x3_codelet;

#endif
