#include "codelets/gauge/flow_error.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include <lattask/site/define.h>
#include <lattask/site/exponential.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void flow_error_site(const struct lt_flow_error *op, const struct site *site)
{
    const int mu = site->part;
    const generator x = generator_multiple_plus(
        splat(op->first_weight), generator_at(site, &op->first, mu, here()),
        generator_multiple(splat(op->second_weight), generator_at(site, &op->second, mu, here())));
    const matrix rough = polished(product(exponential(x), link_at(site, su3_links(&op->start), mu, here())));
    const real distance2 = frobenius2(difference(rough, own_link(site, &op->end, mu)));
    contribute(site, 0, choose(distance2 >= 0, distance2, splat((double)INFINITY)));
}

FIXED_COST(flow_error, EXPONENTIAL_FLOPS + PRODUCT_FLOPS + 5 * MATRIX_REALS,
           2 * (MATRIX_REALS + LT_GENERATOR_REALS))
SITE_CODELET(flow_error, lt_flow_error, OPERANDS(4), SUMS(0), MAXIMA(1))
