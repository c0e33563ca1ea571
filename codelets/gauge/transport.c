#include "codelets/gauge/transport.h"

#define GPU_RESIDENT_BLOCKS 3
#include <lattask/site/define.h>
#include <lattask/site/fields.h>

/* A spinor is four vectors. */
SITE_FUNCTION int vectors_in(lattask_kind kind)
{
    return kind == LATTASK_SPINOR ? (int)SPINS : 1;
}

SITE_FUNCTION void transport_site(const struct lt_transport *op, const struct site *site)
{
    const struct shift to = moved(here(), op->mu, op->step);
    const int edge = op->step > 0 ? site->launch->tile.dims[LT_T] - 1 : 0;
    matrix u = diagonal(1);
    if (is_present(&op->gauge.local))
        u = matrix_at(site, &op->gauge, op->mu, moved(here(), op->mu, op->step > 0 ? 0 : -1));
    if (op->step < 0)
        u = adjoint(u);
    if (op->antiperiodic && op->mu == LT_T && global_t(site) == edge)
        u = multiple(splat(-1), u);
    if (op->kind == LATTASK_MATRIX) {
        if (is_present(&op->in.local))
            u = product(u, matrix_at(site, &op->in, site->part, to));
        store_matrix(u, site, &op->out, site->part);
        return;
    }
    NO_UNROLL
    for (int k = site->part * vectors_in(op->kind); k < (site->part + 1) * vectors_in(op->kind); k++)
        store_vector(matrix_times_vector(u, vector_at(site, &op->in, k, to)), site, &op->out, k);
}

/* For a product with one site matrix, of which the members share the reading. */
COST_FUNCTION colour_product_cost(const struct lattask_local *field, lattask_kind kind)
{
    const int vectors = kind == LATTASK_SPINOR ? (int)SPINS : (kind == LATTASK_VECTOR ? 1 : (int)COLOURS);
    const double own = member_bytes(field, COLOURS * vectors);
    return cost(vectors * PRODUCT_FLOPS / 3.0, own * (2 + member_bytes(field, ELEMENTS) / site_bytes(field)));
}

COST_FUNCTION transport_cost(const struct lt_transport *op)
{
    return colour_product_cost(&op->out, op->kind);
}

SITE_CODELET(transport, lt_transport, OPERANDS(out, gauge, in), SUMS(0), MAXIMA(0))

SITE_FUNCTION void transform_site(const struct lt_transform *op, const struct site *site)
{
    const matrix g = matrix_at(site, &op->g, 0, here());
    if (op->kind == LATTASK_MATRIX || op->kind == LATTASK_LINKS) {
        const matrix far = matrix_at(site, &op->g, 0, moved(here(), site->part, op->kind == LATTASK_LINKS));
        store_matrix(product_with_adjoint(product(g, own_matrix(site, &op->field, site->part)), far), site,
                     &op->field, site->part);
        return;
    }
    NO_UNROLL
    for (int k = site->part * vectors_in(op->kind); k < (site->part + 1) * vectors_in(op->kind); k++)
        store_vector(matrix_times_vector(g, own_vector(site, &op->field, k)), site, &op->field, k);
}

COST_FUNCTION transform_cost(const struct lt_transform *op)
{
    return colour_product_cost(&op->field, op->kind);
}

SITE_CODELET(transform, lt_transform, OPERANDS(field, g), SUMS(0), MAXIMA(0))
