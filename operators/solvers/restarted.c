#include "operators/solvers/restarted.h"

#include <math.h>

void lt_restarted_begin(struct lt_krylov *krylov)
{
    /* The fall of |r|^2 that the true residual keeps up with. */
    static const double deepest_fall[LT_PRECISIONS] = {[LATTASK_SINGLE] = 4e-12, [LATTASK_HALF] = 4e-6};
    for (int k = 0; lt_waits(krylov) && k < krylov->batch; k++)
        krylov->members[k].target = fmax(krylov->members[k].target, deepest_fall[krylov->precision]);
    lt_krylov_begin(krylov, krylov->precision);
}

lattask_field *lt_vector(const struct lt_krylov *krylov)
{
    return lt_take_vector(krylov->workspace, krylov->precision);
}

lattask_result *lt_dot_and_norm(const struct lt_krylov *krylov)
{
    return lt_take_scalars(krylov->workspace, LT_DOT_AND_NORM_VALUES * krylov->batch);
}

void lt_quotient(lattask_result *out, lattask_result *above, lattask_result *below,
                 enum lt_quotient_kind kind)
{
    const struct lt_quotient op = {
        .out = lattask_scalars(out, LATTASK_WRITE),
        .above = lattask_scalars(above, LATTASK_READ),
        .below = lattask_scalars(below, LATTASK_READ),
        .kind = kind,
        .batch = out->count / LT_DOT_AND_NORM_VALUES,
    };
    lt_submit((struct lt_call){.codelet = &lt_quotient_codelet}, &op);
}

void lt_count_iteration(const struct lt_krylov *krylov, lattask_result *residual, lattask_result *coefficient)
{
    const struct lt_count_iteration op = {
        .state = lattask_scalars(krylov->state, LATTASK_UPDATE),
        .residual = lattask_scalars(residual, LATTASK_READ),
        .coefficient = lattask_scalars(coefficient, LATTASK_READ),
        .running = lattask_scalars(krylov->running, LATTASK_WRITE),
        .any_running = lattask_scalars(krylov->any_running, LATTASK_WRITE),
        .batch = krylov->batch,
        .patience = lt_patience(krylov),
    };
    lt_submit((struct lt_call){.codelet = &lt_count_iteration_codelet}, &op);
}

void lt_advance(const struct lt_krylov *krylov, lattask_result *c, lattask_field *p, lattask_field *q,
                lattask_result *residual)
{
    lt_combine((struct lt_pass){.out = krylov->x,
                                .terms = {lt_just(krylov->x), lt_plus(c, p)},
                                .then_out = krylov->r,
                                .then_terms = {lt_just(krylov->r), lt_minus(c, q)},
                                .dot_with = q,
                                .kind = LT_DOT_AND_NORM,
                                .sums = residual,
                                .running = krylov->running});
    lt_count_iteration(krylov, residual, c);
}
