#include "codelets/contraction/shifts.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 5)
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

enum { MOST_MEMBERS = 3 };

SITE_FUNCTION void add_hop(colour_vector *sums, int members, const struct lt_add_shifts *op,
                           const struct site *site, int mu, int step)
{
    const int edge = step > 0 ? site->launch->tile.dims[LT_T] - 1 : 0;
    const double sign = op->antiperiodic && mu == LT_T && global_t(site) == edge ? -1 : 1;
    const cplx c = make_cplx(splat(sign * op->c[mu][0]), splat(sign * step * op->c[mu][1]));
    const matrix u = link_towards(site, &op->gauge, here(), mu, step);
    UNROLL
    for (int i = 0; i < members; i++) {
        const colour_vector hop = matrix_times_vector(
            u, vector_at(site, &op->in[mu], site->part * members + i, moved(here(), mu, step)));
        UNROLL
        for (int k = 0; k < COLOURS; k++)
            sums[i].c[k] = times_plus(c, hop.c[k], sums[i].c[k]);
    }
}

SITE_FUNCTION void add_shifts(const struct lt_add_shifts *op, const struct site *site, int members)
{
    colour_vector sums[MOST_MEMBERS] = {zero_vector(), zero_vector(), zero_vector()};
    UNROLL_ON_GPU
    for (int hop = 0; hop < 2 * LT_DIRECTIONS; hop++)
        if (is_present(&op->in[hop / 2].local))
            add_hop(sums, members, op, site, hop / 2, hop % 2 ? -1 : 1);
    UNROLL
    for (int i = 0; i < members; i++)
        store_vector(sums[i], site, &op->out, site->part * members + i);
}

COST_FUNCTION add_shifts_cost(const struct lt_add_shifts *op, int members)
{
    int axes = 0;
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        axes += op->in[mu].local.field != NULL;
    const double own = members * member_bytes(&op->out, COLOURS);
    return cost(2 * axes * members * (PRODUCT_FLOPS / 3.0 + 8 * COLOURS),
                own * (1 + axes + axes * member_bytes(&op->out, ELEMENTS) / site_bytes(&op->out)));
}

CODELET_VARIANT(add_shifts_x1, add_shifts, OPERANDS(out, gauge, in), SUMS(0), 1)
CODELET_VARIANT(add_shifts_x3, add_shifts, OPERANDS(out, gauge, in), SUMS(0), MOST_MEMBERS)
