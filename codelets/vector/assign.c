#include "codelets/vector/assign.h"

#define WITH_HALF_PRECISION
#include "codelets/site/define.h"
#include "codelets/site/matrix.h"

SITE_FUNCTION void assign(const struct lt_assign *op, const struct site *site, int components)
{
    cplx value[SPIN_COLOURS] = {cplx_of(0)};
    if (is_present(&op->in))
        load_converted(value, one_member(components, site->part), site, &op->in);
    store(value, one_member(components, site->part), site, &op->out);
}

COST_FUNCTION assign_cost(const struct lt_assign *op, int components)
{
    return cost(0, member_bytes(&op->out, components) + member_bytes(&op->in, components));
}

CODELET_VARIANT(assign_vector, assign, OPERANDS(2), SUMS(0), COLOURS)
CODELET_VARIANT(assign_matrix, assign, OPERANDS(2), SUMS(0), ELEMENTS)
CODELET_VARIANT(assign_spinor, assign, OPERANDS(2), SUMS(0), SPIN_COLOURS)

SITE_FUNCTION void point(const struct lt_point *op, const struct site *site, int components)
{
    const bool in_plane = global_z(site) == op->site[LT_Z] && global_t(site) == op->site[LT_T];
    const mask hit = (site->x == op->site[LT_X]) & (site->y == op->site[LT_Y]);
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
