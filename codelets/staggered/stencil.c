#include "codelets/staggered/stencil.h"

#define GPU_RESIDENT_BLOCKS 4
#include "codelets/site/define.h"
#include "codelets/site/matrix.h"

enum { MAX_COMPONENTS = 3 * COLOURS };

SITE_FUNCTION void add_hop(cplx *sum, int components, const struct lt_stencil *op, const struct site *site,
                           int link_number, struct shift to)
{
    matrix link;
    cplx in[MAX_COMPONENTS] = {cplx_of(0)};
    load_at(in, components, site, &op->in, site->part * components, to);
    load_once(link.e, ELEMENTS, site, &op->links, link_number * ELEMENTS);
    UNROLL
    for (int j = 0; j < COLOURS; j++) {
        UNROLL
        for (int k = 0; k < components; k++)
            sum[k] = times_plus(ROW(link, k % COLOURS)[j], in[k - k % COLOURS + j], sum[k]);
    }
}

SITE_FUNCTION void stencil(const struct lt_stencil *op, const struct site *site, int hops, int members)
{
    const int components = members * COLOURS, first = site->part * components;
    cplx out[MAX_COMPONENTS], x[MAX_COMPONENTS];
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = x[k] = cplx_of(0);

    UNROLL_ON_GPU
    for (int link = 0; link < LT_DIRECTIONS * hops; link++) {
        const int length = link % hops < LT_NAIVE_HOPS ? 1 : 3;
        add_hop(out, components, op, site, link, moved(here(), link / hops, link % 2 ? -length : length));
    }

    if (is_present(&op->x))
        load(x, components, site, &op->x, first);
    UNROLL
    for (int k = 0; k < components; k++)
        out[k] = scaled_plus(splat(op->a), x[k], scaled(splat(op->scale), out[k]));
    store(out, components, site, &op->out, first);
    UNROLL
    for (int k = 0; k < components; k += COLOURS)
        contribute(site, k / COLOURS, real_dot(&x[k], &out[k]));
}

/* 570 and 1146 flops for the hops, as is customary. */
COST_FUNCTION stencil_cost(const struct lt_stencil *op, int hops, int members)
{
    const int links = LT_DIRECTIONS * hops, added = op->x.field != NULL;
    return cost(members * (72 * links - 6 + 24 * added),
                links * MATRIX_REALS + members * (2 + added) * 2 * COLOURS);
}

#define STENCIL_CODELET(name, hops, members)                                                                 \
    SITE_FUNCTION void name##_site(const struct lt_stencil *op, const struct site *site)                     \
    {                                                                                                        \
        stencil(op, site, hops, members);                                                                    \
    }                                                                                                        \
    COST_FUNCTION name##_cost(const struct lt_stencil *op)                                                   \
    {                                                                                                        \
        return stencil_cost(op, hops, members);                                                              \
    }                                                                                                        \
    SITE_CODELET(name, lt_stencil, OPERANDS(4), SUMS(members), MAXIMA(0))

STENCIL_CODELET(naive_stencil, LT_NAIVE_HOPS, 1)
STENCIL_CODELET(naive_stencil_x3, LT_NAIVE_HOPS, 3)
STENCIL_CODELET(improved_stencil, LT_IMPROVED_HOPS, 1)
STENCIL_CODELET(improved_stencil_x3, LT_IMPROVED_HOPS, 3)
