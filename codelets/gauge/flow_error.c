#include "codelets/gauge/flow_error.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 4)
#include <lattask/site/define.h>
#include <lattask/site/exponential.h>
#include <lattask/site/paths.h>

SITE_FUNCTION void flow_error_site(const struct lt_flow_error *op, const struct site *site)
{
    const int mu = site->part;
    read_ahead(plain_member(GENERATOR_COMPONENTS, mu), site, &op->first);
    read_ahead(plain_member(GENERATOR_COMPONENTS, mu), site, &op->second);
    const generator x = generator_multiple_plus(
        splat(op->first_weight), own_generator(site, &op->first, mu),
        generator_multiple(splat(op->second_weight), own_generator(site, &op->second, mu)));
    const matrix rough = polished(product(exponential(x), own_su3_link(site, &op->start, mu)));
    const real distance2 = frobenius2(difference(rough, own_matrix(site, &op->end, mu)));
    contribute(site, 0, choose(distance2 >= 0, distance2, splat((double)INFINITY)));
}

FIXED_COST(flow_error, EXPONENTIAL_FLOPS + PRODUCT_FLOPS + 5 * MATRIX_REALS,
           2 * (MATRIX_REALS + LT_GENERATOR_REALS))
SITE_CODELET(flow_error, lt_flow_error, OPERANDS(end, start, first, second), SUMS(0), MAXIMA(1))
