/* Van der Vorst's stabilized biconjugate gradients. An iteration applies A twice. */
#include "operators/algebra/combine.h"
#include "operators/fields/assign.h"
#include "operators/solvers/nonhermitian.h"

struct bicgstab {
    const struct lt_nonhermitian *solve;
    lattask_field *shadow, *p, *v, *t;
    lattask_result *rho, *shadow_v, *r_t, *alpha, *omega, *beta, *beta_omega;
};

static void submit_iteration(const void *solver, int iteration)
{
    const struct bicgstab *own = solver;
    const struct lt_linear_operator a = own->solve->a;
    lattask_field *x = own->solve->x, *r = own->solve->r;
    lattask_field *shadow = own->shadow, *p = own->p, *v = own->v, *t = own->t;
    lattask_result *rho = own->rho, *alpha = own->alpha, *omega = own->omega, *beta = own->beta;
    lattask_result *beta_omega = own->beta_omega, *running = own->solve->runs.running;
    (void)iteration;

    /* v = A p, alpha = rho / (shadow, v), and r -= alpha v */
    a.apply(a.context, (struct lt_product){.out = v, .in = p, .with = shadow, .sums = own->shadow_v});
    lt_quotient(alpha, rho, own->shadow_v, LT_DOT_OVER_DOT);
    lt_combine((struct lt_pass){.out = r, .terms = {lt_just(r), lt_minus(alpha, v)}, .running = running});

    /* t = A r, and omega = (t, r) / (t, t) */
    a.apply(a.context, (struct lt_product){.out = t, .in = r, .with = r, .sums = own->r_t});
    lt_quotient(omega, own->r_t, own->r_t, LT_CONJUGATE_OVER_NORM);

    /* x += alpha p + omega r, r -= omega t, and rho = (shadow, r) */
    lt_combine((struct lt_pass){.out = x,
                                .terms = {lt_just(x), lt_plus(alpha, p), lt_plus(omega, r)},
                                .then_out = r,
                                .then_terms = {lt_just(r), lt_minus(omega, t)},
                                .dot_with = shadow,
                                .kind = LT_DOT_AND_NORM,
                                .sums = rho,
                                .running = running});

    /* beta = rho / (shadow, v) / omega, and p = r + beta (p - omega v) */
    lt_quotient(beta_omega, rho, own->shadow_v, LT_DOT_OVER_DOT);
    lt_quotient(beta, beta_omega, omega, LT_DOT_OVER_DOT);
    lt_count_iteration(&own->solve->runs, rho, beta);
    lt_combine((struct lt_pass){
        .out = p, .terms = {lt_just(r), lt_plus(beta, p), lt_minus(beta_omega, v)}, .running = running});
}

void lt_bicgstab(struct lt_nonhermitian *solve)
{
    lattask_field *r = solve->r;
    struct bicgstab own = {.solve = solve};
    lattask_field **const fields[] = {&own.shadow, &own.p, &own.v, &own.t};
    lattask_result **const scalars[] = {&own.rho,   &own.shadow_v, &own.r_t,       &own.alpha,
                                        &own.omega, &own.beta,     &own.beta_omega};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = lt_field_like(r);
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        *scalars[i] = lt_dot_and_norm_new(solve);

    /* shadow = p = r, and rho = (shadow, r) */
    lt_copy(own.shadow, r);
    lt_copy(own.p, r);
    lt_combine(
        (struct lt_pass){.terms = {lt_just(r)}, .dot_with = r, .kind = LT_DOT_AND_NORM, .sums = own.rho});
    lt_nonhermitian_iterate(solve, submit_iteration, &own);

    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        lattask_result_free(*scalars[i]);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        lattask_field_free(*fields[i]);
}
