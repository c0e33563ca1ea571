/* CG with a preconditioner M that may differ each time: each direction is made conjugate to the last one
 * explicitly (Notay, SIAM J. Sci. Comput. 22, 1444). With a fixed, positive M it is the usual method. */
#include "operators/solvers/restarted.h"

struct flexible_cg {
    const struct lt_krylov *krylov;
    lattask_field *z, *p, *ap;
    lattask_result *ap_z, *r_p, *p_ap, *coefficient, *residual;
};

static void submit_iteration(const void *method, int iteration)
{
    const struct flexible_cg *own = method;
    const struct lt_krylov *krylov = own->krylov;
    lattask_field *r = krylov->r, *z = lt_precondition(krylov, own->z, r), *p = own->p, *ap = own->ap;
    lattask_result *c = own->coefficient;

    /* With z = M r and c = (A p, z) / (p, A p): p = z - c p. */
    struct lt_pass turn = {
        .out = p, .terms = {lt_just(z)}, .dot_with = r, .kind = LT_DOT_AND_NORM, .sums = own->r_p};
    if (iteration > 0) {
        lt_combine((struct lt_pass){
            .terms = {lt_just(z)}, .dot_with = ap, .kind = LT_DOT_AND_NORM, .sums = own->ap_z});
        lt_quotient(c, own->ap_z, own->p_ap, LT_DOT_OVER_DOT);
        turn.terms[1] = lt_minus(c, p);
    }
    lt_combine(turn);

    /* With c = (p, r) / (p, A p): x += c p, and r -= c A p. */
    lt_apply(krylov->a, (lattask_product){.out = ap, .in = p, .with = p, .overlap = own->p_ap});
    lt_quotient(c, own->r_p, own->p_ap, LT_CONJUGATE_OVER_DOT);
    lt_advance(krylov, c, p, ap, own->residual);
}

void lt_flexible_cg(struct lt_krylov *krylov)
{
    lt_restarted_begin(krylov);
    struct flexible_cg own = {.krylov = krylov};
    own.z = lt_vector(krylov);
    own.p = lt_vector(krylov);
    own.ap = lt_vector(krylov);
    lattask_result **const scalars[] = {&own.ap_z, &own.r_p, &own.p_ap, &own.coefficient, &own.residual};
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        *scalars[i] = lt_dot_and_norm(krylov);
    lt_iterate(krylov, submit_iteration, &own);
}
