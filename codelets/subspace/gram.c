/* Each of a block's 32 lanes sums its products over the plane, in the fields' precision and in the order of
 * memory. A halving tree adds the lanes, and the planes then add up as all sums do. */
#include "codelets/subspace/panels.h"

#define GPU_RESIDENT_BLOCKS BY_PRECISION(2, 3)
#include "codelets/site/by_planes.h"
#include <lattask/site/generator.h>

enum { MOST_COLUMNS = 3, PANEL_SUMS = 2 * LATTASK_PANEL };

/* `rows` vectors and `columns` members, whose sums stay in registers. Those three are constants. */
struct tile {
    int rows, columns;
    bool is_real;
    const number *v, *x; /* the first of each, at some lane of the plane's first block */
};

SITE_FUNCTION cplx component_at(const number *from, bool is_real, mask is_site, bool is_padded)
{
    const cplx z = make_cplx(load_real(from), is_real ? splat(0) : load_real(from + LT_BLOCK));
    return is_padded ? choose_cplx(is_site, z, cplx_of(0)) : z;
}

/* In Tr X^dagger Y, the reals above the diagonal count twice, and the third diagonal one follows from the
 * other two. */
SITE_FUNCTION cplx with_metric(const number *from, int k, mask is_site)
{
    const int first_diagonal = 2 * DIAGONAL;
    const real other =
        k < first_diagonal ? splat(0) : load_real(from + (k == first_diagonal ? LT_BLOCK : -LT_BLOCK));
    return make_cplx(choose(is_site, multiply_add(splat(2), load_real(from), other), splat(0)), splat(0));
}

/* A CPU asks for the next panel's plane while it multiplies this one by all of x. */
struct lookahead {
    const char *next;
    int step;
};

SITE_FUNCTION void look_ahead(struct lookahead *ahead, int rows)
{
#ifndef __CUDA_ARCH__
    prefetch(lines_from((const number *)(const void *)ahead->next, 2 * rows));
    ahead->next += ahead->step;
#else
    (void)ahead, (void)rows;
#endif
}

SITE_FUNCTION void add_block(cplx *sums, const struct lt_gram *op, struct tile tile, int block, mask is_site,
                             bool is_padded, struct lookahead *ahead)
{
    const ptrdiff_t member = (ptrdiff_t)op->reals * LT_BLOCK, step = tile.is_real ? 1 : 2;
    const number *v = tile.v + block * member * LATTASK_PANEL, *x = tile.x + block * member * op->batch;
    NO_UNROLL
    for (int k = 0; k < op->reals; k += (int)step, v += step * LT_BLOCK, x += step * LT_BLOCK) {
        look_ahead(ahead, tile.rows);
        UNROLL
        for (int j = 0; j < tile.columns; j++) {
            const cplx b = tile.is_real && op->kind == LATTASK_ALGEBRA
                               ? with_metric(x, k, is_site)
                               : component_at(x + j * member, tile.is_real, is_site, is_padded);
            UNROLL
            for (int i = 0; i < tile.rows; i++)
                sums[i * tile.columns + j] =
                    conjugate_times_plus(component_at(v + i * member, tile.is_real, is_site, is_padded), b,
                                         sums[i * tile.columns + j]);
        }
    }
}

/* Blocks count through both parities. */
SITE_FUNCTION void add_blocks(cplx *sums, const struct lt_gram *op, struct tile tile,
                              const struct lt_tile *planes, int first_lane, int begin, int end,
                              struct lookahead *ahead)
{
    const int last_sites = planes->plane_sites % LT_BLOCK;
    const mask is_last_site = lane_numbers() + first_lane < last_sites, all = lane_numbers() >= 0;
    NO_UNROLL
    for (int block = begin; block < end; block++) {
        if (last_sites > 0 && (block + 1) % planes->blocks == 0)
            add_block(sums, op, tile, block, is_last_site, true, ahead);
        else
            add_block(sums, op, tile, block, all, false, ahead);
    }
}

SITE_FUNCTION struct tile first_tile(const struct lt_gram *op, const struct site *site, int rows, int columns,
                                     bool is_real)
{
    const int tiles = op->batch / columns;
    const struct span start = one_member(0, 0);
    const struct tile tile = {rows, columns, is_real, own_numbers(start, site, &op->v[site->part / tiles]),
                              own_numbers(start, site, &op->x) +
                                  (ptrdiff_t)(site->part % tiles * columns * op->reals) * LT_BLOCK};
    return tile;
}

#ifdef __CUDACC__

SITE_FUNCTION void gram(const struct lt_gram *op, const struct site *site, int columns, bool is_real)
{
    const struct lt_tile *planes = &site->launch->tile;
    cplx sums[LATTASK_PANEL * MOST_COLUMNS] = {};
    add_blocks(sums, op, first_tile(op, site, LATTASK_PANEL, columns, is_real), planes, site->first_lane, 0,
               planes->blocks * site->launch->parities, NULL);
    UNROLL
    for (int k = 0; k < PANEL_SUMS * columns; k++) {
        real sum = k % 2 ? sums[k / 2].im : sums[k / 2].re;
        UNROLL
        for (int half = LT_BLOCK / 2; half > 0; half /= 2)
            sum += __shfl_xor_sync(~0U, sum, half);
        if (site->first_lane == k % LT_BLOCK)
            site->sums[k] = sum;
    }
}

#else

enum { GROUPS = LT_BLOCK / LANES };

SITE_FUNCTION double add_lanes(real *groups)
{
    UNROLL
    for (int half = GROUPS / 2; half > 0; half /= 2)
        UNROLL
    for (int group = 0; group < half; group++)
        groups[group] += groups[group + half];
    real sum = groups[0];
#ifdef LT_SIMD_BYTES
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2)
        sum += permute(sum, lane_numbers() ^ half);
#endif
    return (double)LANE(sum, 0);
}

SITE_FUNCTION struct lookahead lookahead_for(const struct lt_gram *op, const struct site *site,
                                             struct tile tile)
{
    const int tiles = op->batch / tile.columns, panel = site->part / tiles + 1;
    const bool is_last = panel * tiles == site->launch->parts;
    const ptrdiff_t plane_bytes = (ptrdiff_t)sizeof(number) * LT_BLOCK * LATTASK_PANEL * op->reals *
                                  site->launch->tile.blocks * site->launch->parities;
    const char *plane = (const char *)own_numbers(one_member(0, 0), site, &op->v[is_last ? 0 : panel]);
    const struct lookahead ahead = {plane + (is_last ? plane_bytes : 0) +
                                        plane_bytes / tiles * (site->part % tiles),
                                    2 * tile.rows * (int)sizeof(real) / tiles};
    return ahead;
}

/* So many blocks of the members stay in the first cache while the panel passes by. */
enum { CHUNK = BY_PRECISION(2, 4) };

SITE_FUNCTION void gram(const struct lt_gram *op, const struct site *site, int columns, bool is_real)
{
    const struct lt_tile *planes = &site->launch->tile;
    const int rows = columns > 1 && sizeof(real) < 64 ? 2 : 4,
              blocks = planes->blocks * site->launch->parities;
    const struct tile first = first_tile(op, site, rows, columns, is_real);
    struct lookahead ahead = lookahead_for(op, site, first);
    real lanes[PANEL_SUMS * MOST_COLUMNS][GROUPS];
    memset(lanes, 0, sizeof lanes);
    for (int begin = 0; begin < blocks; begin += CHUNK) {
        for (ptrdiff_t row = 0; row < LATTASK_PANEL; row += rows) {
            real(*kept)[GROUPS] = lanes + 2 * row * columns;
            NO_UNROLL
            for (int group = 0; group < GROUPS; group++) {
                const struct tile tile = {rows, columns, is_real,
                                          first.v + row * op->reals * LT_BLOCK + (ptrdiff_t)group * LANES,
                                          first.x + (ptrdiff_t)group * LANES};
                cplx sums[4 * MOST_COLUMNS];
                UNROLL
                for (ptrdiff_t k = 0; k < (ptrdiff_t)rows * columns; k++)
                    sums[k] = make_cplx(kept[2 * k][group], kept[2 * k + 1][group]);
                add_blocks(sums, op, tile, planes, group * LANES, begin,
                           begin + CHUNK < blocks ? begin + CHUNK : blocks, &ahead);
                UNROLL
                for (ptrdiff_t k = 0; k < (ptrdiff_t)rows * columns; k++) {
                    kept[2 * k][group] = sums[k].re;
                    kept[2 * k + 1][group] = sums[k].im;
                }
            }
        }
    }
    for (int k = 0; k < PANEL_SUMS * columns; k++)
        site->sums[k] = add_lanes(lanes[k]);
}

#endif

COST_FUNCTION gram_cost(const struct lt_gram *op, int columns)
{
    return cost(4.0 * LATTASK_PANEL * columns * op->reals,
                (site_bytes(&op->v[0]) + site_bytes(&op->x) / op->panels) * columns / op->batch);
}

#define GRAM_CODELET(name, columns, is_real)                                                                 \
    SITE_FUNCTION void name##_plane(const struct lt_gram *op, const struct site *site)                       \
    {                                                                                                        \
        gram(op, site, columns, is_real);                                                                    \
    }                                                                                                        \
    COST_FUNCTION name##_cost(const struct lt_gram *op)                                                      \
    {                                                                                                        \
        return gram_cost(op, columns);                                                                       \
    }                                                                                                        \
    PLANE_CODELET(name, lt_gram, OPERANDS(x, v), SUMS(PANEL_SUMS *(columns)))

GRAM_CODELET(gram_x1, 1, false)
GRAM_CODELET(gram_x3, 3, false)
GRAM_CODELET(gram_real, 1, true)
