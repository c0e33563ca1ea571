/* Kernels such as an application might write. A part is a member. */
#ifndef LATTASK_TESTS_KERNELS_SAMPLES_H
#define LATTASK_TESTS_KERNELS_SAMPLES_H

#include <lattask/kernel.h>

/* For fields of any one kind: shifted(x) = far(x + by), and copied(x) = near(x). */
struct shift_kind {
    struct lattask_local shifted, copied, near;
    struct lattask_stencil far;
    lattask_kind kind;
    int by[4];
};

/* out = sum over mu of U_mu(x) in(x + mu) - U_mu(x - mu)^dagger in(x - mu), plus `added`. It sums (out, out).
 */
struct covariant_difference {
    struct lattask_stencil gauge, in;
    struct lattask_local out, added;
};

/* out = (8 + mass2) in less the sum of its eight neighbours, each carried along its link. It sums (in, out).
 */
struct massive_laplacian {
    struct lattask_local out;
    struct lattask_stencil in, gauge;
    double mass2;
};

/* out = D in, with periodic boundaries. It sums (out, out). */
struct plain_wilson_hop {
    struct lattask_local out;
    struct lattask_stencil in, gauge;
};

/* Sums the member's `factor` times `in` over the slice `t` alone, and finds the largest square anywhere. */
struct slice_sum {
    struct lattask_local in;
    struct lattask_scalars factor;
    int t;
};

/* Sums the trace of the path of so many steps along mu. */
struct line_trace {
    struct lattask_stencil gauge;
    int mu, steps;
};

/* Sums the scalars that are given, at x + z + t. */
struct many_boxes {
    struct lattask_stencil in[7];
};

struct reciprocal {
    struct lattask_scalars values;
    int count;
};

extern const struct lattask_codelet shift_kind_codelet, covariant_difference_codelet,
    massive_laplacian_codelet, plain_wilson_hop_codelet, slice_sum_codelet, line_trace_codelet,
    many_boxes_codelet, reciprocal_codelet;

#endif
