/* Generalized conjugate residuals: the least residual over the last few directions p, whose images q = A p
 * are kept orthogonal. Any p will do, so the preconditioner M may differ each time. */
#include "operators/solvers/restarted.h"

#include "runtime/lattice/dry_run.h"

struct gcr {
    const struct lt_krylov *krylov;
    int directions;
    lattask_field *p[LT_MOST_DIRECTIONS], *q[LT_MOST_DIRECTIONS];
    lattask_result *sums[LT_MOST_DIRECTIONS]; /* of each q */
    lattask_result *coefficient, *residual;
};

static void submit_iteration(const void *method, int iteration)
{
    const struct gcr *own = method;
    const struct lt_krylov *krylov = own->krylov;
    const int k = iteration % own->directions;
    lattask_field *r = krylov->r, *const *p = own->p, *const *q = own->q;
    lattask_result *const *sums = own->sums, *c = own->coefficient;

    /* p_k = M r, and q_k = A p_k */
    lattask_field *mr = lt_precondition(krylov, p[k], r);
    if (mr == r)
        lt_copy(p[k], r);
    lt_apply(krylov->a,
             (lattask_product){.out = q[k], .in = mr, .with = k > 0 ? q[0] : r, .overlap = sums[k]});
    for (int j = 0; j < k; j++) {
        /* With c = (q_j, q_k) / (q_j, q_j): p_k -= c p_j, and q_k -= c q_j. */
        lt_quotient(c, sums[k], sums[j], LT_DOT_OVER_NORM);
        lt_combine((struct lt_pass){.out = p[k],
                                    .terms = {lt_just(p[k]), lt_minus(c, p[j])},
                                    .then_out = q[k],
                                    .then_terms = {lt_just(q[k]), lt_minus(c, q[j])},
                                    .dot_with = j + 1 < k ? q[j + 1] : r,
                                    .kind = LT_DOT_AND_NORM,
                                    .sums = sums[k],
                                    .running = krylov->running});
    }

    /* With c = (q_k, r) / (q_k, q_k): x += c p_k, and r -= c q_k. */
    lt_quotient(c, sums[k], sums[k], LT_CONJUGATE_OVER_NORM);
    lt_advance(krylov, c, p[k], q[k], own->residual);
}

/* With a preconditioner a dry run ends before most directions are used, whose halos and sums take memory. */
static void touch_directions(const struct gcr *own)
{
    lattask_field *r = own->krylov->r;
    for (int k = 0; k < own->directions; k++) {
        lt_copy(own->p[k], r);
        lt_apply(own->krylov->a,
                 (lattask_product){.out = own->q[k], .in = own->p[k], .with = r, .overlap = own->sums[k]});
    }
}

void lt_gcr(struct lt_krylov *krylov)
{
    const lattask_solve_options *options = krylov->options;
    const int usual = lt_advice(krylov).directions > 0 ? lt_advice(krylov).directions : LT_USUAL_DIRECTIONS;
    struct gcr own = {.krylov = krylov, .directions = options->directions > 0 ? options->directions : usual};
    if (options->steps > 0 && options->steps < own.directions)
        own.directions = options->steps;
    lt_restarted_begin(krylov);
    own.coefficient = lt_dot_and_norm(krylov);
    own.residual = lt_dot_and_norm(krylov);
    for (int k = 0; k < own.directions; k++) {
        own.p[k] = lt_vector(krylov);
        own.q[k] = lt_vector(krylov);
        own.sums[k] = lt_dot_and_norm(krylov);
    }
    if (lt_is_dry(krylov->b->lattice) && lt_waits(krylov) && krylov->preconditioner != NULL)
        touch_directions(&own);
    lt_iterate(krylov, submit_iteration, &own);
}
