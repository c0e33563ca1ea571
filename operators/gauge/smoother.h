/* What smearing and flow share. A step writes a spare field, which then changes places with the gauge field.
 */
#ifndef LT_OPERATORS_GAUGE_SMOOTHER_H
#define LT_OPERATORS_GAUGE_SMOOTHER_H

#include "runtime/operations/submit.h"
#include <lattask/site/sizes.h>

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

bool lt_require_steps(int steps);

#endif
