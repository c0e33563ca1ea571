#include "operators/gauge/smoother.h"

#include "operators/fields/gauge_field.h"
#include "operators/fields/space.h"
#include "runtime/base/error.h"

#include <limits.h>
#include <stdlib.h>

lattask_status lattask_smoother_create(lattask_field *gauge, lattask_smoother **smoother)
{
    if (!LT_GIVEN(smoother))
        return lt_finish();
    *smoother = lt_require_gauge(gauge, "gauge") ? lt_allocate(1, sizeof **smoother, "a smoother") : NULL;
    if (*smoother != NULL)
        (*smoother)->gauge = gauge;
    return lt_finish();
}

void lattask_smoother_free(lattask_smoother *smoother)
{
    for (int which = 0; smoother != NULL && which < LT_SCRATCH_FIELDS; which++)
        lattask_field_free(smoother->scratch[which]);
    free(smoother);
}

void lt_begin_step(lattask_smoother *smoother)
{
    lt_mark_iteration(smoother->gauge->lattice, smoother->steps);
}

void lt_end_step(lattask_smoother *smoother)
{
    smoother->steps += smoother->steps < INT_MAX - 1;
    lt_mark_iteration(smoother->gauge->lattice, LT_NO_ITERATION);
    lt_field_swap(smoother->gauge, smoother->scratch[LT_NEXT_LINKS]);
}

static lattask_field *new_scratch(const lattask_field *gauge, enum lt_scratch which, int members)
{
    const lattask_precision precision = gauge->shape.precision;
    if (which >= LT_GENERATORS)
        return lt_field_of((lattask_space){gauge->lattice, LATTASK_ALGEBRA, LATTASK_BOTH}, precision,
                           members);
    return which >= LT_FIRST_LEVEL ? lt_stored_field(gauge->lattice, precision, members, LT_TWO_ROW_REALS)
                                   : lt_field_like(gauge);
}

lattask_field *lt_scratch(lattask_smoother *smoother, enum lt_scratch which, int members)
{
    lattask_field **field = &smoother->scratch[which];
    if (*field == NULL || (*field)->shape.batch != members) {
        lattask_field_free(*field);
        *field = new_scratch(smoother->gauge, which, members);
    }
    return *field;
}

bool lt_require_steps(int steps)
{
    return LT_REQUIRE(steps >= 0, "steps is %d, but cannot be negative", steps);
}
