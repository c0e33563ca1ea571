/* Hestenes and Stiefel's conjugate gradients for a positive A, from x = 0 and p = r = b. */
#include "codelets/krylov/cg_scalars.h"
#include "operators/solvers/reliable.h"

static void find_alpha(const struct lt_cg *cg);
static void find_beta(const struct lt_cg *cg);

static void submit_iteration(const void *method, int iteration)
{
    const struct lt_cg *cg = method;
    const struct lt_krylov *krylov = cg->krylov;
    lattask_field *x = krylov->x, *r = krylov->r, *p = cg->p, *ap = cg->ap;
    lattask_result *alpha = cg->alpha, *beta = cg->beta, *running = krylov->running;
    (void)iteration;

    /* alpha = (r, r) / (p, A p) */
    lt_apply(krylov->a, (lattask_product){.out = ap, .in = p, .dot = cg->p_ap});
    find_alpha(cg);

    /* r -= alpha A p */
    lt_combine((struct lt_pass){
        .out = r, .terms = {lt_just(r), lt_minus(alpha, ap)}, .sums = cg->rr, .running = running});

    /* beta = new (r, r) / old (r, r) */
    find_beta(cg);

    /* x += alpha p, and p = r + beta p */
    lt_combine((struct lt_pass){.out = x,
                                .terms = {lt_just(x), lt_plus(alpha, p)},
                                .then_out = p,
                                .then_terms = {lt_just(r), lt_plus(beta, p)},
                                .running = running});

    lt_shifts_follow(&cg->shifts, krylov, alpha, beta);
}

void lt_cg(struct lt_krylov *krylov)
{
    struct lt_workspace *workspace = krylov->workspace;
    struct lt_cg cg = {.krylov = krylov};
    if (lt_waits(krylov))
        lt_prepare_updates(krylov);
    lt_krylov_begin(krylov, krylov->precision == LATTASK_HALF ? LATTASK_SINGLE : krylov->precision);
    cg.p = lt_take_vector(workspace, krylov->precision);
    cg.ap = lt_take_vector(workspace, krylov->precision);
    lattask_result **const scalars[] = {&cg.rr, &cg.p_ap, &cg.alpha, &cg.beta};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        *scalars[i] = lt_take_scalars(workspace, krylov->batch);

    lt_copy(cg.p, krylov->b);
    if (lt_waits(krylov))
        lt_iterate_reliably(&cg, submit_iteration);
    else
        lt_iterate(krylov, submit_iteration, &cg);
}

static void find_alpha(const struct lt_cg *cg)
{
    const struct lt_cg_alpha op = {
        .state = lattask_scalars(cg->krylov->state, LATTASK_UPDATE),
        .p_ap = lattask_scalars(cg->p_ap, LATTASK_READ),
        .alpha = lattask_scalars(cg->alpha, LATTASK_WRITE),
        .running = lattask_scalars(cg->krylov->running, LATTASK_WRITE),
        .any_running = lattask_scalars(cg->krylov->any_running, LATTASK_WRITE),
        .batch = cg->krylov->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_alpha_codelet}, &op);
}

static void find_beta(const struct lt_cg *cg)
{
    const struct lt_cg_beta op = {
        .state = lattask_scalars(cg->krylov->state, LATTASK_UPDATE),
        .new_rr = lattask_scalars(cg->rr, LATTASK_READ),
        .beta = lattask_scalars(cg->beta, LATTASK_WRITE),
        .batch = cg->krylov->batch,
    };
    lt_submit((struct lt_call){.codelet = &lt_cg_beta_codelet}, &op);
}
