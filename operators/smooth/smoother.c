#include "operators/smooth/smoother.h"

#include "codelets/gauge/rectangles.h"
#include "codelets/gauge/stout.h"
#include "operators/gauge_field.h"
#include "runtime/error.h"

#include <limits.h>
#include <math.h>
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

lattask_field *lt_scratch(lattask_smoother *smoother, enum lt_scratch which, int members)
{
    lattask_field **field = &smoother->scratch[which];
    if (*field == NULL || (*field)->shape.batch != members) {
        struct lt_shape shape = smoother->gauge->shape;
        shape.batch = members;
        if (which >= LT_GENERATORS)
            shape.member_reals = LT_GENERATOR_REALS;
        else if (which >= LT_FIRST_LEVEL)
            shape.member_reals = LT_TWO_ROW_REALS;
        lattask_field_free(*field);
        *field = lt_field_new(smoother->gauge->lattice, shape);
    }
    return *field;
}

static double plaquette_weight(double epsilon)
{
    return (5 - 2 * epsilon) / 3;
}

void lt_stout(lattask_smoother *smoother, struct lt_stout_step step)
{
    const bool improved = step.epsilon != 1;
    const int planes = step.dims * (step.dims - 1) / 2;
    const double plaquette = step.step * plaquette_weight(step.epsilon),
                 rectangle = step.step * (step.epsilon - 1) / 12;
    lattask_field *loops = improved ? lt_scratch(smoother, LT_LOOPS, LT_LOOPS_PER_PLANE * planes) : NULL;
    if (improved)
        lt_submit((struct lt_call){&lt_rectangles_codelet, .parts = planes},
                  &(struct lt_rectangles){lt_write(loops), lt_read_box(step.in, 2), plaquette, rectangle});
    lt_submit((struct lt_call){improved ? &lt_stout_improved_codelet : &lt_stout_plain_codelet,
                               .parts = LT_DIRECTIONS},
              &(struct lt_stout){
                  .out = lt_write(step.out),
                  .gauge = lt_read_box(step.in, improved ? 2 : 1),
                  .loops = lt_read_box(loops, 2),
                  .before = lt_read(step.before),
                  .after = lt_write(step.after),
                  .rho = plaquette,
                  .memory = step.memory,
                  .dims = step.dims,
              });
    if (step.dims == LT_DIRECTIONS && step.after == NULL)
        lt_note_rebuilt_rows(step.out);
}

/* A plane's weight is that of its plaquettes where a wave alternates along both its axes, and halfway from
 * there to 1 where along one. */
void lt_stout_damping(int dims, double epsilon, double rates[2])
{
    const double along_all = 4 * dims * plaquette_weight(epsilon),
                 across = 2 * (dims - 1) * (1 + plaquette_weight(epsilon));
    rates[0] = fmin(along_all, across);
    rates[1] = fmax(along_all, across);
}

bool lt_require_steps(int steps)
{
    return LT_REQUIRE(steps >= 0, "steps is %d, but cannot be negative", steps);
}
