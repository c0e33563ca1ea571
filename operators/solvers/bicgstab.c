/* Van der Vorst's stabilized biconjugate gradients, with the preconditioner M on the right. An iteration
 * applies A, and M, twice. */
#include "operators/solvers/restarted.h"

struct bicgstab {
    const struct lt_krylov *krylov;
    lattask_field *shadow, *p, *v, *t, *mp, *mr;
    lattask_result *rho, *shadow_v, *r_t, *alpha, *omega, *beta, *beta_omega;
};

static void submit_iteration(const void *method, int iteration)
{
    const struct bicgstab *own = method;
    const struct lt_krylov *krylov = own->krylov;
    lattask_field *x = krylov->x, *r = krylov->r, *shadow = own->shadow, *p = own->p, *v = own->v,
                  *t = own->t;
    lattask_result *rho = own->rho, *alpha = own->alpha, *omega = own->omega, *beta = own->beta;
    lattask_result *beta_omega = own->beta_omega, *running = krylov->running;
    (void)iteration;

    /* v = A M p, alpha = rho / (shadow, v), and r -= alpha v */
    lattask_field *mp = lt_precondition(krylov, own->mp, p);
    lt_apply(krylov->a, (lattask_product){.out = v, .in = mp, .with = shadow, .overlap = own->shadow_v});
    lt_quotient(alpha, rho, own->shadow_v, LT_DOT_OVER_DOT);
    lt_combine((struct lt_pass){.out = r, .terms = {lt_just(r), lt_minus(alpha, v)}, .running = running});

    /* t = A M r, and omega = (t, r) / (t, t) */
    lattask_field *mr = lt_precondition(krylov, own->mr, r);
    lt_apply(krylov->a, (lattask_product){.out = t, .in = mr, .with = r, .overlap = own->r_t});
    lt_quotient(omega, own->r_t, own->r_t, LT_CONJUGATE_OVER_NORM);

    /* x += alpha M p + omega M r, r -= omega t, and rho = (shadow, r) */
    lt_combine((struct lt_pass){.out = x,
                                .terms = {lt_just(x), lt_plus(alpha, mp), lt_plus(omega, mr)},
                                .then_out = r,
                                .then_terms = {lt_just(r), lt_minus(omega, t)},
                                .dot_with = shadow,
                                .kind = LT_DOT_AND_NORM,
                                .sums = rho,
                                .running = running});

    /* beta = rho / (shadow, v) / omega, and p = r + beta (p - omega v) */
    lt_quotient(beta_omega, rho, own->shadow_v, LT_DOT_OVER_DOT);
    lt_quotient(beta, beta_omega, omega, LT_DOT_OVER_DOT);
    lt_count_iteration(krylov, rho, beta);
    lt_combine((struct lt_pass){
        .out = p, .terms = {lt_just(r), lt_plus(beta, p), lt_minus(beta_omega, v)}, .running = running});
}

void lt_bicgstab(struct lt_krylov *krylov)
{
    lt_restarted_begin(krylov);
    struct bicgstab own = {.krylov = krylov};
    own.shadow = lt_vector(krylov);
    own.p = lt_vector(krylov);
    own.v = lt_vector(krylov);
    own.t = lt_vector(krylov);
    if (krylov->preconditioner != NULL) {
        own.mp = lt_vector(krylov);
        own.mr = lt_vector(krylov);
    }
    lattask_result **const scalars[] = {&own.rho,   &own.shadow_v, &own.r_t,       &own.alpha,
                                        &own.omega, &own.beta,     &own.beta_omega};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        *scalars[i] = lt_dot_and_norm(krylov);

    /* shadow = p = r, and rho = (shadow, r) */
    lattask_field *r = krylov->r;
    lt_copy(own.shadow, r);
    lt_copy(own.p, r);
    lt_combine(
        (struct lt_pass){.terms = {lt_just(r)}, .dot_with = r, .kind = LT_DOT_AND_NORM, .sums = own.rho});
    lt_iterate(krylov, submit_iteration, &own);
}
