/* Asqtad-like fattening of the links along mu.
 *
 * With S_nu[M] the two staples along nu around M, and (nu, rho, sigma) each order of the other directions,
 *
 *     F = c1 U + sum_nu S_nu[ c3 U + sum_rho S_rho[ c5 U + c7 S_sigma[U] ] ] + Lepage terms.
 *
 * Summing paths before their shared outer links multiply them takes 60 products per link, not 384. Each
 * level of brackets is one codelet, and the first two leave three matrices, one per transverse direction. */
#ifndef LT_CODELETS_STAGGERED_FATTEN_H
#define LT_CODELETS_STAGGERED_FATTEN_H

#include <lattask/kernel.h>

/* The weight of each single path, for links without staggered phases. */
struct lt_path_weights {
    double one, three, five, seven, lepage, naik;
};

/* `inner` is the previous level's output. The inner and middle levels have three parts. The outer one has
 * one, writes member `out_member`, and for Lepage terms reads the gauge field two sites away. */
struct lt_fatten {
    struct lattask_local out;
    struct lattask_stencil gauge, inner;
    struct lt_path_weights weights;
    int mu, out_member;
};

extern const struct lattask_codelet lt_fatten_inner_codelet, lt_fatten_middle_codelet,
    lt_fatten_outer_codelet;

#endif
