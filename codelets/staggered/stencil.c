#include "codelets/staggered/stencil.h"

#define WITH_HALF_PRECISION
#define GPU_RESIDENT_BLOCKS 4
#include "codelets/site/define.h"
#include "codelets/site/matrix.h"

enum { MAX_COMPONENTS = 3 * COLOURS };

SITE_FUNCTION void add_hop(cplx *sum, struct span vectors, const struct lt_stencil *op,
                           const struct site *site, int link_number, struct shift to)
{
    matrix link;
    cplx in[MAX_COMPONENTS] = {cplx_of(0)};
    load_at(in, vectors, site, &op->in, to);
    load_once(link.e, one_member(ELEMENTS, link_number), site, &op->links);
    UNROLL
    for (int j = 0; j < COLOURS; j++) {
        UNROLL
        for (int k = 0; k < vectors.members * COLOURS; k++)
            sum[k] = times_plus(ROW(link, k % COLOURS)[j], in[k - k % COLOURS + j], sum[k]);
    }
}

SITE_FUNCTION void stencil(const struct lt_stencil *op, const struct site *site, int hops, int members)
{
    const struct span vectors = {COLOURS, members, site->part * members, PACKED};
    const int components = members * COLOURS;
    cplx out[MAX_COMPONENTS], x[MAX_COMPONENTS];
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = x[k] = cplx_of(0);

    UNROLL_ON_GPU
    for (int link = 0; link < LT_DIRECTIONS * hops; link++) {
        const int length = link % hops < LT_NAIVE_HOPS ? 1 : 3;
        add_hop(out, vectors, op, site, link, moved(here(), link / hops, link % 2 ? -length : length));
    }

    if (is_present(&op->x))
        load(x, vectors, site, &op->x);
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = scaled_plus(splat(op->a), x[k], scaled(splat(op->scale), out[k]));
    store(out, vectors, site, &op->out);
    UNROLL
    for (int k = 0; k < components; k += COLOURS)
        contribute(site, k / COLOURS, real_dot(&x[k], &out[k]));
}

/* 570 and 1146 flops for the hops, as is customary. */
COST_FUNCTION stencil_cost(const struct lt_stencil *op, int hops, int members)
{
    const int links = LT_DIRECTIONS * hops, added = op->x.field != NULL;
    return cost(members * (72 * links - 6 + 24 * added),
                links * member_bytes(&op->links, ELEMENTS) +
                    members * (2 + added) * member_bytes(&op->out, COLOURS));
}

CODELET_VARIANT(naive_stencil, stencil, OPERANDS(4), SUMS(1), LT_NAIVE_HOPS, 1)
CODELET_VARIANT(naive_stencil_x3, stencil, OPERANDS(4), SUMS(3), LT_NAIVE_HOPS, 3)
CODELET_VARIANT(improved_stencil, stencil, OPERANDS(4), SUMS(1), LT_IMPROVED_HOPS, 1)
CODELET_VARIANT(improved_stencil_x3, stencil, OPERANDS(4), SUMS(3), LT_IMPROVED_HOPS, 3)
