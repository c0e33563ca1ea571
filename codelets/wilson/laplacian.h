/* A step of Gaussian smearing. */
#ifndef LT_CODELETS_WILSON_LAPLACIAN_H
#define LT_CODELETS_WILSON_LAPLACIAN_H

#include <lattask/kernel.h>

/* out = in + weight times the covariant Laplacian of `in` along x, y and z. A part is one spin of a member.
 */
struct lt_laplacian {
    struct lattask_local out;
    struct lattask_stencil in, gauge;
    double weight;
};

extern const struct lattask_codelet lt_laplacian_codelet;

#endif
