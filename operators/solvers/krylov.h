/* What BiCGStab and GCR have in common. As in CG, the scalars live in data handles, iterations are submitted
 * ahead, and each member stops on its own. In half precision the solution stays single. */
#ifndef LT_OPERATORS_SOLVERS_KRYLOV_H
#define LT_OPERATORS_SOLVERS_KRYLOV_H

#include "codelets/vector/nonhermitian_scalars.h"
#include "operators/solvers/linear.h"

struct lt_krylov {
    const struct lt_linear_operator *a;
    struct lt_attempt *attempt;
    lattask_field *solution, *x, *r; /* the last two in the iteration's precision */
    struct lt_scalars *state, *running, *any_running, *snapshots[2];
};

/* x starts as zero, and r as b. */
void lt_krylov_begin(struct lt_krylov *krylov, const struct lt_linear_operator *a, struct lt_attempt *attempt,
                     lattask_precision precision, lattask_field *solution, lattask_field *b);
void lt_krylov_end(struct lt_krylov *krylov);

/* Both wait until every member has stopped. */
void lt_bicgstab(const struct lt_krylov *krylov);
void lt_gcr(const struct lt_krylov *krylov);

/* For those two. */
void lt_krylov_iterate(const struct lt_krylov *krylov,
                       void (*submit_iteration)(const void *method, int iteration), const void *method);
struct lt_scalars *lt_krylov_scalars(const struct lt_krylov *krylov);
void lt_krylov_apply(const struct lt_krylov *krylov, lattask_field *out, lattask_field *in,
                     lattask_field *with, struct lt_scalars *sums);
void lt_quotient(struct lt_scalars *out, struct lt_scalars *above, struct lt_scalars *below,
                 enum lt_quotient_kind kind);
void lt_krylov_count(const struct lt_krylov *krylov, struct lt_scalars *residual,
                     struct lt_scalars *coefficient);

#endif
