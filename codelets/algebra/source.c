#include "codelets/algebra/source.h"

#define WITH_HALF_PRECISION
#include "codelets/site/random.h"
#include <lattask/site/define.h>
#include <lattask/site/series.h>

SITE_FUNCTION void point(const struct lt_point *op, const struct site *site, int components)
{
    const int bits = op->is_corner_wall ? 1 : ~0; /* of the coordinates, that must agree */
    const bool in_plane = ((global_z(site) ^ op->z) & bits) == 0 && global_t(site) == op->times[site->part];
    const mask hit = (((site->x ^ op->x) | (site->y ^ op->y)) & bits) == 0;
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

CODELET_VARIANT(point_vector, point, OPERANDS(out), SUMS(0), COLOURS)
CODELET_VARIANT(point_spinor, point, OPERANDS(out), SUMS(0), SPIN_COLOURS)

SITE_FUNCTION void wall(const struct lt_wall *op, const struct site *site, int components)
{
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    const struct random_stream stream = {op->seed, op->hits[site->part], WALL_USE};
    for (int first = 0; first < components && global_t(site) == op->times[site->part]; first += COLOURS) {
        real draws[4];
        draw_uniform(draws, site, stream, (uint32_t)(first / COLOURS));
        UNROLL_ON_GPU
        for (int k = 0; k < COLOURS; k++)
            value[first + k] = unit_phase(draws[k] - splat(0.5));
    }
    store(value, one_member(components, site->part), site, &op->out);
}

COST_FUNCTION wall_cost(const struct lt_wall *op, int components)
{
    return cost(0, member_bytes(&op->out, components));
}

CODELET_VARIANT(wall_vector, wall, OPERANDS(out), SUMS(0), COLOURS)
CODELET_VARIANT(wall_spinor, wall, OPERANDS(out), SUMS(0), SPIN_COLOURS)
