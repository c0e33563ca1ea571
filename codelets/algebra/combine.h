/* All vector algebra is one codelet: up to two linear combinations and their sums, in one pass over memory.
 * A part is a member. The half-precision kernels take single-precision operands too. */
#ifndef LT_CODELETS_ALGEBRA_COMBINE_H
#define LT_CODELETS_ALGEBRA_COMBINE_H

#include <lattask/field.h>
#include <lattask/kernel.h>

enum { LT_FIRST_TERMS = 4, LT_SECOND_TERMS = 2, LT_TERMS = LT_FIRST_TERMS + LT_SECOND_TERMS };

/* re + i im, times a member's value where there are scalars: they are `stride` apart. */
struct lt_coefficient {
    double re, im;
    int stride;
    bool is_complex;
    bool of_first_sum; /* the term's field is the first output, and is taken as that now is */
};

/* out[0] is the sum of the first terms and out[1] of the second ones, up to the first absent field. Either
 * output may be absent or any input. Of the last sum s, the codelets give |s|^2 or, with `dot_with`, the real
 * part of (dot_with, s); all of that dot product; or it and then a norm. A member whose `running` is zero is
 * left alone, and has sums of zero. */
struct lt_combine {
    struct lattask_local fields[LT_TERMS], out[2], dot_with;
    struct lattask_scalars each[LT_TERMS], running;
    struct lt_coefficient coefficients[LT_TERMS];
    lattask_kind kind;
    int reals;             /* of a member */
    bool norm_of_dot_with; /* in place of |s|^2 */
};

extern const struct lattask_codelet lt_vector_norm_codelet, lt_vector_dot_codelet, lt_vector_dot_norm_codelet,
    lt_spinor_norm_codelet, lt_spinor_dot_codelet, lt_spinor_dot_norm_codelet;

/* For any other kind, a component at a time. */
extern const struct lattask_codelet lt_any_norm_codelet, lt_any_dot_codelet, lt_any_dot_norm_codelet;

#endif
