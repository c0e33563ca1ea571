/* Generalized conjugate residuals: the least residual over the last few directions p, whose images q = A p
 * are kept orthogonal. */
#include "operators/algebra.h"
#include "operators/solvers/krylov.h"
#include "operators/vector.h"

enum { DIRECTIONS = 8 };

struct gcr {
    const struct lt_krylov *krylov;
    lattask_field *p[DIRECTIONS], *q[DIRECTIONS];
    struct lt_scalars *sums[DIRECTIONS]; /* of each q */
    struct lt_scalars *coefficient, *residual;
};

static void submit_iteration(const void *method, int iteration)
{
    const struct gcr *own = method;
    const struct lt_krylov *krylov = own->krylov;
    const int k = iteration % DIRECTIONS;
    lattask_field *x = krylov->x, *r = krylov->r, *const *p = own->p, *const *q = own->q;
    struct lt_scalars *const *sums = own->sums, *c = own->coefficient, *running = krylov->running;

    lt_copy(p[k], r);
    lt_krylov_apply(krylov, q[k], r, k > 0 ? q[0] : r, sums[k]);
    for (int j = 0; j < k; j++) {
        /* With c = (q_j, q_k) / (q_j, q_j): p_k -= c p_j, and q_k -= c q_j. */
        lt_quotient(c, sums[k], sums[j], LT_DOT_OVER_NORM);
        lt_combine((struct lt_pass){p[k],
                                    {lt_times(1, p[k]), lt_times_each(-1, c, p[j])},
                                    q[k],
                                    {lt_times(1, q[k]), lt_times_each(-1, c, q[j])},
                                    j + 1 < k ? q[j + 1] : r,
                                    LT_DOT_AND_NORM,
                                    sums[k],
                                    running});
    }

    /* With c = (q_k, r) / (q_k, q_k): x += c p_k, and r -= c q_k. */
    lt_quotient(c, sums[k], sums[k], LT_CONJUGATE_OVER_NORM);
    lt_combine((struct lt_pass){x,
                                {lt_times(1, x), lt_times_each(1, c, p[k])},
                                r,
                                {lt_times(1, r), lt_times_each(-1, c, q[k])},
                                q[k],
                                LT_DOT_AND_NORM,
                                own->residual,
                                running});
    lt_krylov_count(krylov, own->residual, c);
}

void lt_gcr(const struct lt_krylov *krylov)
{
    struct gcr own = {krylov, .coefficient = lt_krylov_scalars(krylov),
                      .residual = lt_krylov_scalars(krylov)};
    for (int k = 0; k < DIRECTIONS; k++) {
        own.p[k] = lt_field_like(krylov->r);
        own.q[k] = lt_field_like(krylov->r);
        own.sums[k] = lt_krylov_scalars(krylov);
    }

    lt_krylov_iterate(krylov, submit_iteration, &own);

    for (int k = 0; k < DIRECTIONS; k++) {
        lattask_field_free(own.p[k]);
        lattask_field_free(own.q[k]);
        lt_scalars_free(own.sums[k]);
    }
    lt_scalars_free(own.coefficient);
    lt_scalars_free(own.residual);
}
