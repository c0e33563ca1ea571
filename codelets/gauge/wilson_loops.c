#include "codelets/gauge/wilson_loops.h"

#define GPU_RESIDENT_BLOCKS 3
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

SITE_FUNCTION void raise_staples_site(const struct lt_raise_staples *op, const struct site *site)
{
    const int i = site->part;
    const matrix up = product(matrix_at(site, &op->gauge, LT_T, here()),
                              matrix_at(site, &op->staples, i, moved(here(), LT_T, 1)));
    store_matrix(product_with_adjoint(up, matrix_at(site, &op->gauge, LT_T, moved(here(), i, 1))), site,
                 &op->out, i);
}

FIXED_COST(raise_staples, 2 * PRODUCT_FLOPS, (2 + 1.0 / 3) * MATRIX_REALS)
SITE_CODELET(raise_staples, lt_raise_staples, OPERANDS(out, staples, gauge), SUMS(0), MAXIMA(0))

SITE_FUNCTION void widen_loops_site(const struct lt_widen_loops *op, const struct site *site)
{
    const int i = site->part;
    matrix loop = own_matrix(site, &op->staples, i);
    if (is_present(&op->loops.local))
        loop = product(loop, matrix_at(site, &op->loops, i, moved(here(), i, 1)));
    loop = product_with_adjoint(loop, own_matrix(site, &op->gauge, i));
    store_matrix(loop, site, &op->out, i);
    contribute(site, 0, trace(loop).re);
}

FIXED_COST(widen_loops, 2 * PRODUCT_FLOPS, 4 * MATRIX_REALS)
SITE_CODELET(widen_loops, lt_widen_loops, OPERANDS(out, staples, gauge, loops), SUMS(1), MAXIMA(0))
