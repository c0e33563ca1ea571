/* Vector operations, each one pass over memory. A part is three colours: a member of a batch of vectors. */
#ifndef LT_CODELETS_VECTOR_ALGEBRA_H
#define LT_CODELETS_VECTOR_ALGEBRA_H

#include "runtime/codelet.h"

/* out = a x + y, and sums |out|^2. Where the scalars `a_each` are there, they multiply `a` member by member.
 * `y` may be absent, and `out` may be either input. */
struct lt_axpy {
    struct lt_operand out, x, y, a_each;
    double a;
};

/* x += alpha p, then p = r + beta p, with one alpha and beta per member. */
struct lt_cg_update {
    struct lt_operand x, p, r, alpha, beta;
};

/* Sums |x|^2. By time slice, that is the Goldstone pion's contraction of a staggered propagator. */
struct lt_norm2 {
    struct lt_operand x;
};

/* out = in, from either precision; zero where `in` is absent. */
struct lt_assign {
    struct lt_operand out, in;
};

/* Member k is 1 in colour k mod 3 at one site, and 0 elsewhere. */
struct lt_point {
    struct lt_operand out;
    int site[LT_DIRECTIONS];
};

extern const struct lt_codelet lt_axpy_codelet, lt_cg_update_codelet, lt_norm2_codelet, lt_assign_codelet,
    lt_point_codelet;

#endif
