#include "codelets/gauge/rectangles.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include "codelets/site/define.h"
#include "codelets/site/paths.h"

/* A step along nu, `length` along mu, and back the same way round. */
SITE_FUNCTION generator loop(const struct site *site, const struct lt_operand *gauge, int mu, int nu,
                             int length)
{
    matrix path = su3_link_at(site, gauge, nu, here());
    UNROLL
    for (int k = 0; k < length; k++)
        path = su3_product(path, su3_link_at(site, gauge, mu, moved(moved(here(), nu, 1), mu, k)));
    path = su3_product(path, adjoint(su3_link_at(site, gauge, nu, moved(here(), mu, length))));
    UNROLL
    for (int k = length - 1; k >= 0; k--)
        path = su3_product(path, adjoint(su3_link_at(site, gauge, mu, moved(here(), mu, k))));
    return generator_of(path);
}

SITE_FUNCTION void rectangles_site(const struct lt_rectangles *op, const struct site *site)
{
    const int nu = 1 + (site->part >= 1) + (site->part >= 3), mu = site->part - nu * (nu - 1) / 2;
    const int first = LT_LOOPS_PER_PLANE * site->part;
    const generator plaquette = loop(site, &op->gauge, mu, nu, 1);
    const generator along_mu = generator_multiple(splat(op->rectangle), loop(site, &op->gauge, mu, nu, 2));
    const generator along_nu = generator_multiple(splat(op->rectangle), loop(site, &op->gauge, nu, mu, 2));
    store_generator(
        generator_multiple_plus(splat(op->plaquette), plaquette, generator_difference(along_mu, along_nu)),
        site, &op->loops, first + LT_LOOP_SUM);
    store_generator(along_mu, site, &op->loops, first + LT_ALONG_MU);
    store_generator(along_nu, site, &op->loops, first + LT_ALONG_NU);
}

FIXED_COST(rectangles, 12 * PRODUCT_FLOPS,
           LT_LOOPS_PER_PLANE * 2 * GENERATOR_COMPONENTS + 2 * MATRIX_REALS / 3)
SITE_CODELET(rectangles, lt_rectangles, OPERANDS(2), SUMS(0), MAXIMA(0))
