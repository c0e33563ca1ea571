#include "codelets/gauge/project.h"

#include "codelets/site/polar.h"
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void reunitarize_site(const struct lt_project *op, const struct site *site)
{
    const matrix out =
        is_present(&op->in) ? reunitarized(own_matrix(site, &op->in, site->part)) : diagonal(1);
    store_matrix(out, site, &op->out, site->part);
}

FIXED_COST(reunitarize, 130, 2 * MATRIX_REALS)
SITE_CODELET(reunitarize, lt_project, OPERANDS(out, in), SUMS(0), MAXIMA(0))

SITE_FUNCTION real unitarity_error2(matrix u)
{
    return frobenius2(difference(product_with_adjoint(u, u), diagonal(1)));
}

SITE_FUNCTION void unitarize_site(const struct lt_unitarize *op, const struct site *site)
{
    const struct polar polar =
        polar_factor(own_matrix(site, &op->in, site->part), op->svd_below, site->is_real);
    const matrix w = op->special ? with_unit_determinant(polar.w) : polar.w;
    const mask failed = polar.failed | opposite(root(unitarity_error2(w)) <= splat(op->tolerance));
    store_matrix(w, site, &op->out, site->part);
    contribute(site, LT_SVD_LINKS, choose(polar.by_svd, splat(1), splat(0)));
    contribute(site, LT_FAILED_LINKS, choose(failed, splat(1), splat(0)));
    contribute_first(site, LT_FIRST_FAILURE, failed);
}

FIXED_COST(unitarize, POLAR_FLOPS + PRODUCT_FLOPS, 2 * MATRIX_REALS)
SITE_CODELET(unitarize, lt_unitarize, OPERANDS(out, in), SUMS(2), MAXIMA(1))

SITE_FUNCTION void su3_distance_site(const struct lt_su3_distance *op, const struct site *site)
{
    const matrix u = own_matrix(site, &op->gauge, site->part);
    const real worse = root(larger(unitarity_error2(u), modulus2(minus(determinant(u), cplx_of(1)))));
    const real distance = choose(worse >= 0, worse, splat((double)INFINITY));
    contribute(site, LT_LARGEST_DISTANCE, distance);
    contribute_first(site, LT_FIRST_TOO_FAR, distance > splat(op->tolerance));
}

FIXED_COST(su3_distance, PRODUCT_FLOPS + 110, MATRIX_REALS)
SITE_CODELET(su3_distance, lt_su3_distance, OPERANDS(gauge), SUMS(0), MAXIMA(2))
