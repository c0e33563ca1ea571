/* One call of an iterative method, which solves A x = b from x = 0 for each member of a batch.
 *
 * Its scalars live on the device, so iterations are submitted without waiting. Each member stops on its own,
 * at the iteration that its data decide, and once none runs, the iterations still queued do nothing. A
 * preconditioner just submits its steps. Any other solve submits a run of iterations at a time, and keeps one
 * queued while it looks at the state after the one before. The runs' lengths change no result. */
#ifndef LT_OPERATORS_SOLVERS_KRYLOV_H
#define LT_OPERATORS_SOLVERS_KRYLOV_H

#include "codelets/krylov/member_state.h"
#include "operators/algebra/operator.h"
#include "operators/solvers/workspace.h"

enum lt_sight { LT_SOME_RUNNING, LT_NONE_RUNNING, LT_ALL_FINISHED };

struct lt_krylov {
    /* The caller sets these. */
    lattask_operator *a, *preconditioner;
    const lattask_solve_options *options;
    lattask_precision precision; /* of the iteration */
    lattask_field *solution, *b;
    struct lt_workspace *workspace;
    struct lt_shift *shifts; /* for plain CG, by rising sigma */
    int batch, shift_count;

    /* The caller sets these too, but for a preconditioner. Then b is in double precision, of unit length, and
     * used up, and `members` follows the state as the host sees it. */
    struct lt_member_state *members;
    const double *as_reported; /* each member's first residual, in the terms of the progress reports */

    lattask_field *x, *r;
    lattask_result *state, *snapshots[2];
    lattask_result *running, *any_running; /* 1 or 0, which the method sets: for each member, and for all */
    enum lt_sight sight;
    int runs, iterations; /* submitted so far */
};

/* The methods. */
void lt_cg(struct lt_krylov *krylov);
void lt_flexible_cg(struct lt_krylov *krylov);
void lt_bicgstab(struct lt_krylov *krylov);
void lt_gcr(struct lt_krylov *krylov);

/* The rest is for them. */
typedef void lt_iteration(const void *method, int iteration);

static inline bool lt_waits(const struct lt_krylov *krylov)
{
    return krylov->members != NULL;
}

static inline struct lt_advice lt_advice(const struct lt_krylov *krylov)
{
    return krylov->preconditioner != NULL ? krylov->preconditioner->advice : (struct lt_advice){0};
}

/* Submits x = 0 and r = b, with r in this precision; x is never below single. */
void lt_krylov_begin(struct lt_krylov *krylov, lattask_precision precision);

/* z = M in, which it returns; `in` itself where there is no preconditioner. */
lattask_field *lt_precondition(const struct lt_krylov *krylov, lattask_field *z, lattask_field *in);

/* Iterates until every member has stopped, and leaves x in the solution. */
void lt_iterate(struct lt_krylov *krylov, lt_iteration *submit, const void *method);

/* For a method that plans its runs itself. Closing one waits for the one before, and tells the progress. */
void lt_submit_iterations(struct lt_krylov *krylov, int count, lt_iteration *submit, const void *method);
void lt_close_run(struct lt_krylov *krylov);

enum { LT_SHORTEST_RUN = 8 };

#endif
