/* Sums Re Tr of the r x t loops in the three planes that have the time axis. */
#include "kernel.h"

#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void wilson_loop_site(const struct wilson_loop *op, const struct site *site)
{
    const matrix left = wilson_line(site, &op->gauge, here(), LT_T, op->t);
    real loops = splat(0);
    for (int i = LT_X; i <= LT_Z; i++) {
        const matrix bottom = wilson_line(site, &op->gauge, here(), i, op->r);
        const matrix right = wilson_line(site, &op->gauge, moved(here(), i, op->r), LT_T, op->t);
        const matrix top = wilson_line(site, &op->gauge, moved(here(), LT_T, op->t), i, op->r);
        loops += trace(product(product(bottom, right), adjoint(product(left, top)))).re;
    }
    contribute(site, 0, loops);
}

COST_FUNCTION wilson_loop_cost(const struct wilson_loop *op)
{
    return cost((6 * op->r + 4 * op->t - 1) * PRODUCT_FLOPS, site_bytes(&op->gauge.local));
}

SITE_CODELET(wilson_loop, wilson_loop, OPERANDS(LINKS(gauge)), SUMS(1), MAXIMA(0))
