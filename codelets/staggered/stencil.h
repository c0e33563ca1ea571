/* The staggered stencils: out = scale D in + a x, and the sum of Re (x, out) for each member. */
#ifndef LT_CODELETS_STAGGERED_STENCIL_H
#define LT_CODELETS_STAGGERED_STENCIL_H

#include "codelets/staggered/link_form.h"
#include <lattask/kernel.h>

/* The naive stencil has no far links. `x` may be absent too, and the sums are then zero. */
struct lt_stencil {
    struct lattask_local out, links[LT_RANGES];
    struct lattask_stencil in;
    struct lattask_local x;
    struct lt_link_form forms[LT_RANGES];
    double scale, a;
};

/* A part is one member, or for `x3` three that share each link. */
extern const struct lattask_codelet lt_stencil_x1_codelet, lt_stencil_x3_codelet;

#endif
