/* out = exp(i p x) Gamma in on one time slice, and 0 elsewhere. A part is a member. */
#ifndef LT_CODELETS_ALGEBRA_SEQUENTIAL_H
#define LT_CODELETS_ALGEBRA_SEQUENTIAL_H

#include <lattask/kernel.h>

struct lt_sequential {
    struct lattask_local out, in;
    int time, gamma;
    int momentum[3]; /* from 0 to below the extents */
};

extern const struct lattask_codelet lt_sequential_vector_codelet, lt_sequential_spinor_codelet;

#endif
