/* Hestenes and Stiefel's algorithm, from x = 0 and p = r = b. */
#include "operators/solvers/cg.h"

#include "operators/algebra/combine.h"
#include "operators/solvers/cg_state.h"
#include "operators/solvers/reliable.h"
#include "runtime/base/error.h"

static void submit_iteration(const void *solver, int iteration)
{
    const struct lt_cg_state *cg = solver;
    const struct lt_hermitian_operator a = cg->system.a;
    lattask_field *x = cg->x, *r = cg->r, *p = cg->p, *ap = cg->ap;
    lattask_result *alpha = cg->alpha, *beta = cg->beta, *rr = cg->rr, *running = cg->runs.running;
    (void)iteration;

    /* alpha = (r, r) / (p, A p) */
    a.apply(a.context, ap, p, cg->p_ap);
    lt_cg_find_alpha(cg);

    /* r -= alpha A p */
    lt_combine((struct lt_pass){
        .out = r, .terms = {lt_just(r), lt_minus(alpha, ap)}, .sums = rr, .running = running});

    /* beta = new (r, r) / old (r, r) */
    lt_cg_find_beta(cg);

    /* x += alpha p, and p = r + beta p */
    lt_combine((struct lt_pass){.out = x,
                                .terms = {lt_just(x), lt_plus(alpha, p)},
                                .then_out = p,
                                .then_terms = {lt_just(r), lt_plus(beta, p)},
                                .running = running});

    lt_shifts_follow(&cg->shifts, r, cg->runs.state, alpha, beta, running);
}

void lt_cg(struct lt_cg_system system, struct lt_attempt *attempt)
{
    if (!lt_ok())
        return;
    struct lt_cg_state cg;
    lt_cg_begin(&cg, system, attempt);
    while (lt_ok() && cg.runs.sight != LT_ALL_FINISHED) {
        const struct lt_planned_run run = lt_plan_run(&cg);
        lt_runs_open(&cg.runs, run.length, submit_iteration, &cg);
        if (run.ends_in_update)
            lt_reliable_update(&cg);
        lt_runs_close(&cg.runs);
        lt_shifts_observe(&cg.shifts, attempt->members, attempt->batch);
    }
    lt_cg_end(&cg);
}

void lt_cg_iterate(struct lt_hermitian_operator a, lattask_field *x, lattask_field *b, int iterations)
{
    if (!lt_ok())
        return;
    struct lt_attempt attempt = {.batch = b->shape.batch};
    for (int k = 0; k < attempt.batch; k++)
        attempt.members[k] =
            (struct lt_member_state){.rr = INFINITY, .max_iterations = iterations, .running = 1};
    struct lt_cg_state cg;
    lt_cg_begin(&cg, (struct lt_cg_system){.a = a, .x = x, .b = b, .precision = LATTASK_DOUBLE}, &attempt);
    lt_combine((struct lt_pass){.terms = {lt_just(b)}, .sums = cg.rr});
    lt_cg_resume(&cg);
    lt_runs_open(&cg.runs, iterations, submit_iteration, &cg);
    lt_runs_close(&cg.runs);
    lt_cg_end(&cg);
}
