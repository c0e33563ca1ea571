/* Stout smearing, and the stages of the gradient flow, which are stout steps with a memory:
 *
 *     X = TA[(plaquette S + rectangle R) U^dagger] + memory X_before,    out = exp(X) U,
 *
 * where S and R sum the three-link and the five-link staples. A part is a direction. */
#ifndef LT_CODELETS_GAUGE_STOUT_H
#define LT_CODELETS_GAUGE_STOUT_H

#include "runtime/codelet.h"

enum { LT_GENERATOR_REALS = 8 };

/* `before` and `after`, which gets X, may be absent or the same. Directions from `dims` on are copied. */
struct lt_stout {
    struct lt_operand out, gauge, before, after;
    double plaquette, rectangle, memory;
    int dims;
};

/* The first leaves out the rectangles. They read the box one and two sites around. */
extern const struct lt_codelet lt_stout_plain_codelet, lt_stout_improved_codelet;

/* The maximum is the squared distance of `end` from exp(first_weight first + second_weight second) start. */
struct lt_flow_error {
    struct lt_operand end, start, first, second;
    double first_weight, second_weight;
};

extern const struct lt_codelet lt_flow_error_codelet;

#endif
