/* The two matrix products of a subspace, between a few of its panels and the members of a field x. */
#ifndef LT_CODELETS_SUBSPACE_PANELS_H
#define LT_CODELETS_SUBSPACE_PANELS_H

#include <lattask/kernel.h>
#include <lattask/subspace.h>

/* With more, a task would hold few other steps; with fewer, x would be much of the traffic. */
enum { LT_PANELS_AT_ONCE = 4 };

/* Sums (v_i, x_j). A part is a panel and 1 or 3 members of x, with the latter fastest. Its sums are
 * [vector][member][real, imaginary]. */
struct lt_gram {
    struct lattask_local x, v[LT_PANELS_AT_ONCE];
    int panels;
    lattask_kind kind;
    int reals, batch; /* of x */
};

/* `real` is for scalars and the Lie algebra, a member at a time. */
extern const struct lattask_codelet lt_gram_x1_codelet, lt_gram_x3_codelet, lt_gram_real_codelet;

/* x_j = the sum of v_i c_ij, plus x_j if x is read too. The coefficients have the fields' precision, and are
 * [vector][member][real, imaginary]. A part is 1 or 6 members. */
struct lt_mix {
    struct lattask_local x, v[LT_PANELS_AT_ONCE];
    struct lattask_scalars coefficients;
    int panels;
    int first_row; /* of the coefficients */
    int reals, batch;
};

/* The first two take three colours at a time; `any` takes a component, and `real` a real. */
extern const struct lattask_codelet lt_mix_x1_codelet, lt_mix_x6_codelet, lt_mix_any_codelet,
    lt_mix_real_codelet;

#endif
