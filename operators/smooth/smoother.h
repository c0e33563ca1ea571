/* What smearing and flow share. A step writes a spare field, which then changes places with the gauge field.
 */
#ifndef LT_OPERATORS_SMOOTH_SMOOTHER_H
#define LT_OPERATORS_SMOOTH_SMOOTHER_H

#include "codelets/sizes.h"
#include "runtime/submit.h"

#include <lattask/smooth.h>

enum lt_scratch {
    LT_NEXT_LINKS,
    LT_OTHER_LINKS,
    LT_FIRST_LEVEL,
    LT_SECOND_LEVEL,
    LT_GENERATORS,
    LT_OTHER_GENERATORS,
    LT_LOOPS,
    LT_SCRATCH_FIELDS
};

struct lattask_smoother {
    lattask_field *gauge;
    int steps; /* taken so far, for traces */
    lattask_field *scratch[LT_SCRATCH_FIELDS];
};

/* Each step lies between these. The second makes the next links the gauge field's. */
void lt_begin_step(lattask_smoother *smoother);
void lt_end_step(lattask_smoother *smoother);

/* Made on first use, and again where the number of members has changed. */
lattask_field *lt_scratch(lattask_smoother *smoother, enum lt_scratch which, int members);

/* out = exp(X) in, with X = step Z(epsilon) + memory `before`. X is kept in `after`. Those two may be NULL.
 * A step with `after` is a stage for the next one to read, and leaves the third rows of `out` unwritten. */
struct lt_stout_step {
    lattask_field *out, *in;
    int dims;
    double step, epsilon;
    double memory;
    lattask_field *before, *after;
};

void lt_stout(lattask_smoother *smoother, struct lt_stout_step step);

/* The rates at which Z(epsilon) damps the waves at the corners of the Brillouin zone lie between these. */
void lt_stout_damping(int dims, double epsilon, double rates[2]);

bool lt_require_steps(int steps);

#endif
