/* Stout smearing, and the stages of the gradient flow, which are stout steps with a memory:
 *
 *     X = force + memory X_before,    out = exp(X) U.
 *
 * The force is the traceless antihermitian part of the loops that end with U^dagger. The links are in SU(3).
 * A part is a direction. */
#ifndef LT_CODELETS_GAUGE_STOUT_H
#define LT_CODELETS_GAUGE_STOUT_H

#include "runtime/codelet.h"

enum { LT_GENERATOR_REALS = 8 };

/* `before` and `after`, which gets X, may be absent or the same. With `after`, only a next stage will read
 * `out`, which then gets no third rows. Directions from `dims` on are copied. */
struct lt_stout {
    struct lt_operand out, gauge, loops, before, after;
    double plaquette, memory;
    int dims;
};

/* The first weights the plaquettes with `plaquette`, and reads the box one site around. The second takes
 * all from the `loops` of rectangles.h, and reads the box two sites around. */
extern const struct lt_codelet lt_stout_plain_codelet, lt_stout_improved_codelet;

/* The maximum is the squared distance of `end` from exp(first_weight first + second_weight second) start. */
struct lt_flow_error {
    struct lt_operand end, start, first, second;
    double first_weight, second_weight;
};

extern const struct lt_codelet lt_flow_error_codelet;

#endif
