#include "codelets/subspace/panels.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(3, 5)
#include "codelets/algebra/reals.h"
#include <lattask/site/define.h>

enum { MOST_COLUMNS = 6 };

/* `width` components of `columns` members, whose sums stay in registers. */
struct tile {
    int columns, width;
    bool is_real;
};

SITE_FUNCTION cplx component_at(const number *from, bool is_real)
{
    return make_cplx(load_real(from), is_real ? splat(0) : load_real(from + LT_BLOCK));
}

SITE_FUNCTION real coefficient(const number *from)
{
#ifdef __CUDA_ARCH__
    return __ldg(from);
#else
    return splat((double)*from);
#endif
}

SITE_FUNCTION void add_panel(cplx *sums, const struct lt_mix *op, const struct site *site, struct tile tile,
                             int panel, int row)
{
    const number *v = own_row(site, &op->v[panel], row),
                 *c = (const number *)op->coefficients.values +
                      2 * ((ptrdiff_t)(op->first_row + panel * LATTASK_PANEL) * op->batch +
                           (ptrdiff_t)site->part * tile.columns);
    UNROLL_ON_GPU
    for (int i = 0; i < LATTASK_PANEL;
         i++, v += (ptrdiff_t)op->reals * LT_BLOCK, c += (ptrdiff_t)2 * op->batch) {
        read_rows_ahead(row * LATTASK_PANEL + 2 * tile.width * i, 2 * tile.width, site, &op->v[panel]);
        UNROLL
        for (ptrdiff_t k = 0; k < tile.width; k++) {
            const cplx a = component_at(v + 2 * k * LT_BLOCK, tile.is_real);
            UNROLL
            for (ptrdiff_t j = 0; j < tile.columns; j++)
                sums[j * tile.width + k] =
                    times_plus(make_cplx(coefficient(c + 2 * j), coefficient(c + 2 * j + 1)), a,
                               sums[j * tile.width + k]);
        }
    }
}

/* x comes last, so that the many small terms are not each rounded to its size. */
SITE_FUNCTION void write_sums(const cplx *sums, const struct lt_mix *op, const struct site *site,
                              struct tile tile, int row)
{
    UNROLL
    for (int j = 0; j < tile.columns; j++) {
        const int first = (site->part * tile.columns + j) * op->reals + row;
        number *x = own_row(site, &op->x, first);
        read_rows_ahead(first, 2 * tile.width, site, &op->x);
        UNROLL
        for (int k = 0; k < tile.width; k++, x += (ptrdiff_t)2 * LT_BLOCK) {
            const cplx sum = sums[j * tile.width + k],
                       total = op->x.access & LATTASK_READ ? plus(component_at(x, tile.is_real), sum) : sum;
            store_real(x, total.re);
            if (!tile.is_real)
                store_real(x + LT_BLOCK, total.im);
        }
    }
}

SITE_FUNCTION void mix(const struct lt_mix *op, const struct site *site, int columns, int components,
                       bool is_real)
{
    /* SIMD registers hold one colour of six members. */
    const struct tile tile = {columns, LANES > 1 && columns > 1 ? 1 : components, is_real};
    NO_UNROLL
    for (int row = 0; row < op->reals; row += is_real ? 1 : 2 * tile.width) {
        cplx sums[MOST_COLUMNS * COLOURS];
        UNROLL
        for (int k = 0; k < columns * tile.width; k++)
            sums[k] = cplx_of(0);
        NO_UNROLL
        for (int panel = 0; panel < op->panels; panel++)
            add_panel(sums, op, site, tile, panel, row);
        write_sums(sums, op, site, tile, row);
    }
}

COST_FUNCTION mix_cost(const struct lt_mix *op, int columns, int components, bool is_real)
{
    (void)components, (void)is_real;
    const double bytes =
        op->panels * site_bytes(&op->v[0]) + (op->x.access & LATTASK_READ ? 2 : 1) * site_bytes(&op->x);
    return cost(4.0 * op->panels * LATTASK_PANEL * columns * op->reals, bytes * columns / op->batch);
}

#define MIX_OPERANDS OPERANDS(x, v, coefficients)

CODELET_VARIANT(mix_x1, mix, MIX_OPERANDS, SUMS(0), 1, COLOURS, false)
CODELET_VARIANT(mix_x6, mix, MIX_OPERANDS, SUMS(0), 6, COLOURS, false)
CODELET_VARIANT(mix_any, mix, MIX_OPERANDS, SUMS(0), 1, 1, false)
CODELET_VARIANT(mix_real, mix, MIX_OPERANDS, SUMS(0), 1, 1, true)
