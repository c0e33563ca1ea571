#include "codelets/vector/source.h"

#define WITH_HALF_PRECISION
#include "codelets/site/define.h"
#include "codelets/site/random.h"
#include "codelets/site/series.h"

SITE_FUNCTION void point(const struct lt_point *op, const struct site *site, int components)
{
    const bool in_plane = global_z(site) == op->z && global_t(site) == op->times[site->part];
    const mask hit = (site->x == op->x) & (site->y == op->y);
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    UNROLL
    for (int k = 0; k < components; k++)
        value[k] = choose_cplx(hit, cplx_of(in_plane && k == site->part % components ? 1 : 0), cplx_of(0));
    store(value, one_member(components, site->part), site, &op->out);
}

COST_FUNCTION point_cost(const struct lt_point *op, int components)
{
    return cost(0, member_bytes(&op->out, components));
}

CODELET_VARIANT(point_vector, point, OPERANDS(1), SUMS(0), COLOURS)
CODELET_VARIANT(point_spinor, point, OPERANDS(1), SUMS(0), SPIN_COLOURS)

SITE_FUNCTION void wall_site(const struct lt_wall *op, const struct site *site)
{
    cplx value[COLOURS] = {cplx_of(0), cplx_of(0), cplx_of(0)};
    if (global_t(site) == op->times[site->part]) {
        const struct random_stream stream = {op->seed, op->hits[site->part], WALL_USE};
        real draws[4];
        draw_uniform(draws, site, stream, 0);
        UNROLL
        for (int k = 0; k < COLOURS; k++)
            value[k] = unit_phase(draws[k] - splat(0.5));
    }
    store(value, one_member(COLOURS, site->part), site, &op->out);
}

FIXED_COST(wall, 0, 2 * COLOURS)
SITE_CODELET(wall, lt_wall, OPERANDS(1), SUMS(0), MAXIMA(0))
