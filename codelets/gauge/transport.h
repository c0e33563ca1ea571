/* Carrying fields along a link, and rotating their colours. A part is a member. */
#ifndef LT_CODELETS_GAUGE_TRANSPORT_H
#define LT_CODELETS_GAUGE_TRANSPORT_H

#include <lattask/kernel.h>

/* out(x) = U in(x + step mu), with the link that leads there. Either input may be absent, and is then one. */
struct lt_transport {
    struct lattask_local out;
    struct lattask_stencil gauge, in;
    int mu, step;
    lattask_kind kind;
    bool antiperiodic;
};

/* As lattask_gauge_transform(). `g` reaches one site along the axes for links. */
struct lt_transform {
    struct lattask_local field;
    struct lattask_stencil g;
    lattask_kind kind;
};

extern const struct lattask_codelet lt_transport_codelet, lt_transform_codelet;

#endif
