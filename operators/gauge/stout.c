#include "operators/gauge/stout.h"

#include "codelets/gauge/rectangles.h"
#include "codelets/gauge/stout.h"
#include "operators/fields/gauge_field.h"

#include <math.h>

static double plaquette_weight(double epsilon)
{
    return (5 - 2 * epsilon) / 3;
}

void lt_stout(lattask_smoother *smoother, struct lt_stout_step step)
{
    const bool improved = step.epsilon != 1;
    const int planes = step.dims * (step.dims - 1) / 2;
    const double plaquette = step.rho * plaquette_weight(step.epsilon),
                 rectangle = step.rho * (step.epsilon - 1) / 12;
    lattask_field *loops = improved ? lt_scratch(smoother, LT_LOOPS, LT_LOOPS_PER_PLANE * planes) : NULL;
    const struct lt_stout op = {
        .out = lattask_write(step.out),
        .gauge = lattask_read_box(step.in, improved ? 2 : 1),
        .loops = lattask_read_box(loops, 2),
        .before = lattask_read(step.before),
        .after = lattask_write(step.after),
        .rho = plaquette,
        .memory = step.memory,
        .dims = step.dims,
    };
    if (improved) /* the loops are twice as large as the links, so only those travel */
        lt_submit_pair((struct lt_call){&lt_rectangles_codelet, .parts = planes},
                       &(struct lt_rectangles){lattask_write(loops), op.gauge, plaquette, rectangle},
                       (struct lt_call){&lt_stout_improved_codelet, .parts = LT_DIRECTIONS}, &op);
    else
        lt_submit((struct lt_call){&lt_stout_plain_codelet, .parts = LT_DIRECTIONS}, &op);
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
