/* Generalized conjugate residuals: the least residual over the last few directions p, whose images q = A p
 * are kept orthogonal. */
#include "operators/algebra/combine.h"
#include "operators/fields/assign.h"
#include "operators/solvers/nonhermitian.h"

enum { DIRECTIONS = 8 };

struct gcr {
    const struct lt_nonhermitian *solve;
    lattask_field *p[DIRECTIONS], *q[DIRECTIONS];
    lattask_result *sums[DIRECTIONS]; /* of each q */
    lattask_result *coefficient, *residual;
};

static void submit_iteration(const void *solver, int iteration)
{
    const struct gcr *own = solver;
    const struct lt_linear_operator a = own->solve->a;
    const int k = iteration % DIRECTIONS;
    lattask_field *x = own->solve->x, *r = own->solve->r, *const *p = own->p, *const *q = own->q;
    lattask_result *const *sums = own->sums, *c = own->coefficient, *running = own->solve->runs.running;

    /* p_k = r, and q_k = A r */
    lt_copy(p[k], r);
    a.apply(a.context, (struct lt_product){.out = q[k], .in = r, .with = k > 0 ? q[0] : r, .sums = sums[k]});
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
                                    .running = running});
    }

    /* With c = (q_k, r) / (q_k, q_k): x += c p_k, and r -= c q_k. */
    lt_quotient(c, sums[k], sums[k], LT_CONJUGATE_OVER_NORM);
    lt_combine((struct lt_pass){.out = x,
                                .terms = {lt_just(x), lt_plus(c, p[k])},
                                .then_out = r,
                                .then_terms = {lt_just(r), lt_minus(c, q[k])},
                                .dot_with = q[k],
                                .kind = LT_DOT_AND_NORM,
                                .sums = own->residual,
                                .running = running});
    lt_count_iteration(&own->solve->runs, own->residual, c);
}

void lt_gcr(struct lt_nonhermitian *solve)
{
    struct gcr own = {
        .solve = solve, .coefficient = lt_dot_and_norm_new(solve), .residual = lt_dot_and_norm_new(solve)};
    for (int k = 0; k < DIRECTIONS; k++) {
        own.p[k] = lt_field_like(solve->r);
        own.q[k] = lt_field_like(solve->r);
        own.sums[k] = lt_dot_and_norm_new(solve);
    }

    lt_nonhermitian_iterate(solve, submit_iteration, &own);

    for (int k = 0; k < DIRECTIONS; k++) {
        lattask_field_free(own.p[k]);
        lattask_field_free(own.q[k]);
        lattask_result_free(own.sums[k]);
    }
    lattask_result_free(own.coefficient);
    lattask_result_free(own.residual);
}
