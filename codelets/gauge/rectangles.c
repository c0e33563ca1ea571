#include "codelets/gauge/rectangles.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include <lattask/site/define.h>
#include <lattask/site/paths.h>

/* Closes the corner (nu, mu) by (mu, -nu, -mu, -mu). */
LARGE_SITE_FUNCTION generator rectangle(matrix path, const struct lt_rectangles *op, const struct site *site,
                                        int mu, int nu)
{
    const struct links u = su3_links(&op->gauge);
    const struct shift ahead = moved(here(), mu, 1);
    path = su3_product(path, link_at(site, u, mu, moved(ahead, nu, 1)));
    path = su3_product_with_adjoint(path, link_at(site, u, nu, moved(ahead, mu, 1)));
    path = su3_product_with_adjoint(path, link_at(site, u, mu, ahead));
    path = su3_product_with_adjoint(path, link_at(site, u, mu, here()));
    return generator_multiple(splat(op->rectangle), generator_of(path));
}

SITE_FUNCTION void rectangles_site(const struct lt_rectangles *op, const struct site *site)
{
    const int nu = 1 + (site->part >= 1) + (site->part >= 3), mu = site->part - nu * (nu - 1) / 2;
    const int first = LT_LOOPS_PER_PLANE * site->part;
    const matrix nu_mu = corner(site, su3_links(&op->gauge), nu, mu),
                 mu_nu = corner(site, su3_links(&op->gauge), mu, nu);
    const generator plaquette = generator_of(su3_product_with_adjoint(nu_mu, mu_nu));
    const generator along_mu = rectangle(nu_mu, op, site, mu, nu),
                    along_nu = rectangle(mu_nu, op, site, nu, mu);
    store_generator(
        generator_multiple_plus(splat(op->plaquette), plaquette, generator_difference(along_mu, along_nu)),
        site, &op->loops, first + LT_LOOP_SUM);
    store_generator(along_mu, site, &op->loops, first + LT_ALONG_MU);
    store_generator(along_nu, site, &op->loops, first + LT_ALONG_NU);
}

FIXED_COST(rectangles, 11 * PRODUCT_FLOPS,
           LT_LOOPS_PER_PLANE * 2 * GENERATOR_COMPONENTS + 2 * MATRIX_REALS / 3.0)
SITE_CODELET(rectangles, lt_rectangles, OPERANDS(loops, gauge), SUMS(0), MAXIMA(0))
