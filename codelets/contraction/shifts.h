/* Covariant symmetric shifts of colour vectors. */
#ifndef LT_CODELETS_CONTRACTION_SHIFTS_H
#define LT_CODELETS_CONTRACTION_SHIFTS_H

#include <lattask/kernel.h>

/* out(x) = the sum of c_mu U_mu(x) in_mu(x + mu) + conj(c_mu) U_mu(x - mu)^dagger in_mu(x - mu), over the
 * inputs that are present. A part is 1 or 3 members. */
struct lt_add_shifts {
    struct lattask_local out;
    struct lattask_stencil gauge, in[LT_DIRECTIONS];
    double c[LT_DIRECTIONS][2];
    bool antiperiodic;
};

extern const struct lattask_codelet lt_add_shifts_x1_codelet, lt_add_shifts_x3_codelet;

#endif
