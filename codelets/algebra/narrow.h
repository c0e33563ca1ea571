/* Copies in a lower precision of fields that kernels take in segments (site/segments.h). */
#ifndef LT_CODELETS_ALGEBRA_NARROW_H
#define LT_CODELETS_ALGEBRA_NARROW_H

#include <lattask/kernel.h>

/* The maximum is the largest stored real, and infinite for a NaN. */
struct lt_largest_in_segments {
    struct lattask_local in;
};

/* Half precision takes its scale from that maximum, which single precision can do without. */
struct lt_narrow_segments {
    struct lattask_local out, in;
    struct lattask_scalars largest;
};

extern const struct lattask_codelet lt_largest_in_segments_codelet, lt_narrow_segments_codelet;

#endif
