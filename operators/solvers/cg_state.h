/* The vectors and scalars of a CG under way, and the arithmetic on those scalars. */
#ifndef LT_OPERATORS_SOLVERS_CG_STATE_H
#define LT_OPERATORS_SOLVERS_CG_STATE_H

#include "operators/solvers/cg.h"
#include "operators/solvers/runs.h"

/* In double precision x and r are the system's x and b. Otherwise they are single, x holds only the progress
 * since the latest reliable update, and p and A p alone may be half. */
struct lt_cg_state {
    struct lt_cg_system system;
    lattask_field *x, *r, *p, *ap;
    lattask_result *rr, *p_ap, *alpha, *beta;
    struct lt_shifts shifts;
    struct lt_runs runs;

    /* For reliable updates. */
    lattask_field *wide; /* scratch in double precision */
    lattask_result *any_unfinished;
    int updated_at; /* the iteration of the latest */
};

/* x = 0, and p = r = b. */
void lt_cg_begin(struct lt_cg_state *cg, struct lt_cg_system system, struct lt_attempt *attempt);
void lt_cg_end(struct lt_cg_state *cg);

/* The first takes `p_ap`, and the others `rr`. codelets/krylov/cg_scalars.h describes them. */
void lt_cg_find_alpha(const struct lt_cg_state *cg);
void lt_cg_find_beta(const struct lt_cg_state *cg);
void lt_cg_resume(const struct lt_cg_state *cg);

#endif
