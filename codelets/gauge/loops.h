/* Traces of closed loops. */
#ifndef LT_CODELETS_GAUGE_LOOPS_H
#define LT_CODELETS_GAUGE_LOOPS_H

#include <lattask/kernel.h>

struct lt_loops {
    struct lattask_operand links;
};

/* Sums Re Tr P over the spatial planes, and over the temporal ones. Reads one site away along the axes. */
extern const struct lattask_codelet lt_plaquette_codelet;

/* Sums the real and the imaginary part of the trace. A part is a member. */
extern const struct lattask_codelet lt_link_trace_codelet;

/* line(x) = earlier(x - t) U_t(x), or U_t(x) where `earlier` is absent. */
struct lt_extend_line {
    struct lattask_operand line, earlier, gauge;
};

extern const struct lattask_codelet lt_extend_line_codelet;

#endif
