#include "codelets/algebra/relative_residual.h"

#include "codelets/algebra/reals.h"
#include <lattask/site/define.h>

SITE_FUNCTION void relative_residual_site(const struct lt_relative_residual *op, const struct site *site)
{
    const int spins = op->reals % LT_VECTOR_REALS == 0 ? op->reals / LT_VECTOR_REALS : 0;
    real rr = splat(0), xx = rr;
    for (int spin = 0; spin < spins; spin++) {
        cplx r[COLOURS], x[COLOURS];
        load(r, one_member(COLOURS, site->part * spins + spin), site, &op->r);
        load(x, one_member(COLOURS, site->part * spins + spin), site, &op->x);
        rr += length2(r);
        xx += length2(x);
    }
    for (int k = 0; spins == 0 && k < op->reals; k++) {
        const real r = load_real(own_real(site, &op->r, k)), x = load_real(own_real(site, &op->x, k));
        rr = multiply_add(r, r, rr);
        xx = multiply_add(x, x, xx);
    }
    contribute(site, 0, choose(xx == 0, splat(1), rr / xx));
}

COST_FUNCTION relative_residual_cost(const struct lt_relative_residual *op)
{
    return cost(4 * op->reals, op->reals * member_bytes(&op->x, 1));
}

SITE_CODELET(relative_residual, lt_relative_residual, OPERANDS(r, x), SUMS(1), MAXIMA(0))
