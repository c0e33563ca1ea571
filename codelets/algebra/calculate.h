/* Arithmetic on each member's sums. It runs where the fields are, so the host need not wait for it. */
#ifndef LT_CODELETS_ALGEBRA_CALCULATE_H
#define LT_CODELETS_ALGEBRA_CALCULATE_H

#include <lattask/algebra.h>
#include <lattask/kernel.h>

/* A member has so many numbers in each operand. With more than one, the first two are a complex value. */
struct lt_calculate {
    struct lattask_scalars out, a, b;
    int out_each, a_each, b_each;
    int members;
    lattask_calculation operation;
};

extern const struct lattask_codelet lt_calculate_codelet;

#endif
