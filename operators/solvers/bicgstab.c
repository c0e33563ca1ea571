/* Van der Vorst's stabilized biconjugate gradients. An iteration applies A twice. */
#include "operators/algebra.h"
#include "operators/solvers/krylov.h"
#include "operators/vector.h"

enum { RHO, SHADOW_V, R_T, ALPHA, OMEGA, BETA, BETA_OMEGA, SCALARS };

struct bicgstab {
    const struct lt_krylov *krylov;
    lattask_field *shadow, *p, *v, *t;
    struct lt_scalars *s[SCALARS];
};

static void submit_iteration(const void *method, int iteration)
{
    const struct bicgstab *own = method;
    const struct lt_krylov *krylov = own->krylov;
    lattask_field *x = krylov->x, *r = krylov->r, *shadow = own->shadow, *p = own->p, *v = own->v,
                  *t = own->t;
    struct lt_scalars *const *s = own->s, *running = krylov->running;
    (void)iteration;

    /* v = A p, alpha = rho / (shadow, v), and r -= alpha v */
    lt_krylov_apply(krylov, v, p, shadow, s[SHADOW_V]);
    lt_quotient(s[ALPHA], s[RHO], s[SHADOW_V], LT_DOT_OVER_DOT);
    lt_combine((struct lt_pass){r, {lt_times(1, r), lt_times_each(-1, s[ALPHA], v)}, .running = running});

    /* t = A r, and omega = (t, r) / (t, t) */
    lt_krylov_apply(krylov, t, r, r, s[R_T]);
    lt_quotient(s[OMEGA], s[R_T], s[R_T], LT_CONJUGATE_OVER_NORM);

    /* x += alpha p + omega r, r -= omega t, and rho = (shadow, r) */
    lt_combine(
        (struct lt_pass){x,
                         {lt_times(1, x), lt_times_each(1, s[ALPHA], p), lt_times_each(1, s[OMEGA], r)},
                         r,
                         {lt_times(1, r), lt_times_each(-1, s[OMEGA], t)},
                         shadow,
                         LT_DOT_AND_NORM,
                         s[RHO],
                         running});

    /* beta = rho / (shadow, v) / omega, and p = r + beta (p - omega v) */
    lt_quotient(s[BETA_OMEGA], s[RHO], s[SHADOW_V], LT_DOT_OVER_DOT);
    lt_quotient(s[BETA], s[BETA_OMEGA], s[OMEGA], LT_DOT_OVER_DOT);
    lt_krylov_count(krylov, s[RHO], s[BETA]);
    lt_combine(
        (struct lt_pass){p,
                         {lt_times(1, r), lt_times_each(1, s[BETA], p), lt_times_each(-1, s[BETA_OMEGA], v)},
                         .running = running});
}

void lt_bicgstab(const struct lt_krylov *krylov)
{
    lattask_field *r = krylov->r;
    struct bicgstab own = {krylov, lt_field_like(r), lt_field_like(r), lt_field_like(r),
                           .t = lt_field_like(r)};
    for (int i = 0; i < SCALARS; i++)
        own.s[i] = lt_krylov_scalars(krylov);
    lt_copy(own.shadow, r);
    lt_copy(own.p, r);
    lt_combine(
        (struct lt_pass){.terms = {lt_times(1, r)}, .dot_with = r, LT_DOT_AND_NORM, .sums = own.s[RHO]});

    lt_krylov_iterate(krylov, submit_iteration, &own);

    for (int i = 0; i < SCALARS; i++)
        lt_scalars_free(own.s[i]);
    lattask_field_free(own.shadow);
    lattask_field_free(own.p);
    lattask_field_free(own.v);
    lattask_field_free(own.t);
}
