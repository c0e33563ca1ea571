/* Copies in a lower precision of fields that kernels take in segments (site/segments.h). */
#ifndef LT_CODELETS_VECTOR_NARROW_H
#define LT_CODELETS_VECTOR_NARROW_H

#include "runtime/codelet.h"

/* The maximum is the largest stored real, and infinite for a NaN. */
struct lt_largest_in_segments {
    struct lt_operand in;
};

/* Half precision takes its scale from that maximum, which single precision can do without. */
struct lt_narrow_segments {
    struct lt_operand out, in, largest;
};

extern const struct lt_codelet lt_largest_in_segments_codelet, lt_narrow_segments_codelet;

#endif
