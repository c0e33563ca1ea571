#include "operators/solvers/shifts.h"

#include "codelets/krylov/shifted_cg.h"
#include "operators/fields/assign.h"
#include "runtime/base/error.h"

#include <math.h>
#include <stdlib.h>

/* The fall of |r|^2 that a shifted system's true residual keeps up with. */
static const double deepest_fall[LT_PRECISIONS] = {[LATTASK_SINGLE] = 1e-14, [LATTASK_HALF] = 1e-10};

void lt_shifts_begin(struct lt_shifts *shifts, lattask_field *r, lattask_precision precision,
                     struct lt_member_state *members)
{
    if (!lt_ok() || shifts->count == 0)
        return;
    const int batch = r->shape.batch;
    struct lt_shift_state *states =
        lt_allocate((size_t)shifts->count * (size_t)batch, sizeof *states, "the shifts");
    if (states == NULL)
        return;
    for (int i = 0; i < shifts->count; i++) {
        shifts->x[i] = precision == LATTASK_DOUBLE ? shifts->each[i].x : lt_field_like(r);
        shifts->p[i] = lt_field_like(r);
        lt_zero(shifts->each[i].x);
        lt_zero(shifts->x[i]);
        lt_copy(shifts->p[i], r);
        for (int k = 0; k < batch; k++) {
            members[k].shifts = members[k].running != 0 ? shifts->count : 0;
            states[i * batch + k] = (struct lt_shift_state){
                .sigma = shifts->each[i].sigma,
                .target = fmax(members[k].target, deepest_fall[precision] * members[k].rr),
                .zeta = 1,
                .ratio = 1,
                .running = members[k].running,
            };
        }
    }
    shifts->following = shifts->count;
    shifts->states = lt_result_new(r->lattice, shifts->count * batch * LT_SHIFT_VALUES);
    lt_result_set(shifts->states, &states->sigma);
    free(states);
}

void lt_shifts_follow(const struct lt_shifts *shifts, lattask_field *r, lattask_result *state,
                      lattask_result *alpha, lattask_result *beta, lattask_result *running)
{
    if (shifts->following == 0)
        return;
    const struct lt_shift_scalars op = {
        .shifts = lattask_scalars(shifts->states, LATTASK_UPDATE),
        .state = lattask_scalars(state, LATTASK_UPDATE),
        .alpha = lattask_scalars(alpha, LATTASK_READ),
        .beta = lattask_scalars(beta, LATTASK_READ),
        .running = lattask_scalars(running, LATTASK_READ),
        .batch = r->shape.batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_shift_scalars_codelet}, &op);
    const int reals = r->shape.member_reals;
    const bool in_sixes = reals % LT_VECTOR_REALS == 0;
    const int pieces = in_sixes ? reals / LT_VECTOR_REALS : reals;
    for (int i = 0; i < shifts->following; i++)
        lt_submit((struct lt_call){in_sixes ? &lt_shift_vectors_x6_codelet : &lt_shift_vectors_x1_codelet,
                                   .parts = r->shape.batch * pieces},
                  &(struct lt_shift_vectors){.x = lattask_update(shifts->x[i]),
                                             .p = lattask_update(shifts->p[i]),
                                             .r = lattask_read(r),
                                             .shifts = lattask_scalars(shifts->states, LATTASK_READ),
                                             .shift = i,
                                             .pieces = pieces});
}

void lt_shifts_observe(struct lt_shifts *shifts, const struct lt_member_state *members, int batch)
{
    shifts->following = 0;
    for (int k = 0; k < batch; k++)
        if (members[k].finished == 0 && members[k].shifts > shifts->following)
            shifts->following = (int)members[k].shifts;
}

void lt_shifts_end(struct lt_shifts *shifts, int batch)
{
    const struct lt_shift_state *states =
        shifts->states != NULL ? (const struct lt_shift_state *)lt_result_wait(shifts->states) : NULL;
    for (int i = 0; i < shifts->count; i++) {
        for (int k = 0; states != NULL && k < batch; k++)
            shifts->each[i].iterations[k] = (int)states[i * batch + k].iterations;
        if (shifts->x[i] != shifts->each[i].x)
            lattask_field_free(shifts->x[i]);
        lattask_field_free(shifts->p[i]);
    }
    lattask_result_free(shifts->states);
}
