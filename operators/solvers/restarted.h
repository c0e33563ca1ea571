/* What BiCGStab, GCR and flexible CG share. Below double precision they stop where rounding would hide
 * further progress, and the caller starts them again from the true residual. */
#ifndef LT_OPERATORS_SOLVERS_RESTARTED_H
#define LT_OPERATORS_SOLVERS_RESTARTED_H

#include "codelets/krylov/restarted_scalars.h"
#include "operators/solvers/krylov.h"

static inline int lt_patience(const struct lt_krylov *krylov)
{
    enum { USUAL = 400 };
    return lt_advice(krylov).patience > 0 ? lt_advice(krylov).patience : USUAL;
}

/* Submits x = 0 and r = b. */
void lt_restarted_begin(struct lt_krylov *krylov);

/* From the workspace: a vector like r, and a dot product and a norm for each member. */
lattask_field *lt_vector(const struct lt_krylov *krylov);
lattask_result *lt_dot_and_norm(const struct lt_krylov *krylov);

/* codelets/krylov/restarted_scalars.h describes these. */
void lt_quotient(lattask_result *out, lattask_result *above, lattask_result *below,
                 enum lt_quotient_kind kind);
void lt_count_iteration(const struct lt_krylov *krylov, lattask_result *residual,
                        lattask_result *coefficient);

/* Ends an iteration with x += c p and r -= c q, and counts it. */
void lt_advance(const struct lt_krylov *krylov, lattask_result *c, lattask_field *p, lattask_field *q,
                lattask_result *residual);

#endif
