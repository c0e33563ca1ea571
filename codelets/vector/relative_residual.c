#include "codelets/vector/relative_residual.h"

#include "codelets/site/define.h"

SITE_FUNCTION void relative_residual_site(const struct lt_relative_residual *op, const struct site *site)
{
    cplx r[COLOURS], x[COLOURS];
    load(r, one_member(COLOURS, site->part), site, &op->r);
    load(x, one_member(COLOURS, site->part), site, &op->x);
    contribute(site, 0, choose(length2(x) == 0, splat(1), length2(r) / length2(x)));
}

FIXED_COST(relative_residual, 8 * COLOURS, 4 * COLOURS)
SITE_CODELET(relative_residual, lt_relative_residual, OPERANDS(2), SUMS(1), MAXIMA(0))
