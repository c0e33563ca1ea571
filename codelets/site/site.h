/* Where a site function is, and how it reads and writes its operands there and nearby. */
#ifndef LT_CODELETS_SITE_SITE_H
#define LT_CODELETS_SITE_SITE_H

#include "codelets/site/complex.h"
#include "runtime/codelet.h"

/* A block of 32 sites. z and t count from the tile's origin. */
struct block {
    int z, t, parity, index;
};

struct site {
    integer x, y;
    integer row_start; /* y X/2 */
    mask is_real;      /* padding has the coordinates of the plane's last site */
    const struct lt_launch *launch;
    double *sums;
    struct block block;
    struct block next; /* the block that a CPU will turn to after this one */
    int first_lane;    /* within the block */
    int part;
};

struct shift {
    int x, y, z, t;
};

SITE_FUNCTION struct shift here(void)
{
    const struct shift none = {0, 0, 0, 0};
    return none;
}

SITE_FUNCTION struct shift moved(struct shift from, int mu, int steps)
{
    const struct shift to = {from.x + (mu == LT_X ? steps : 0), from.y + (mu == LT_Y ? steps : 0),
                             from.z + (mu == LT_Z ? steps : 0), from.t + (mu == LT_T ? steps : 0)};
    return to;
}

SITE_FUNCTION int global_z(const struct site *site)
{
    return site->launch->tile.z_origin + site->block.z;
}

SITE_FUNCTION int global_t(const struct site *site)
{
    return site->launch->tile.t_origin + site->block.t;
}

SITE_FUNCTION int64_t volume(const struct site *site)
{
    const int *dims = site->launch->tile.dims;
    return (int64_t)dims[LT_X] * dims[LT_Y] * dims[LT_Z] * dims[LT_T];
}

/* A lane's number among all the lattice's sites, with x fastest. */
SITE_FUNCTION int64_t site_number(const struct site *site, int lane)
{
    (void)lane;
    const int *dims = site->launch->tile.dims;
    const int64_t plane = (int64_t)global_t(site) * dims[LT_Z] + global_z(site);
    return (plane * dims[LT_Y] + LANE(site->y, lane)) * dims[LT_X] + LANE(site->x, lane);
}

/* Sets the coordinates from the block and the first lane. */
SITE_FUNCTION void locate(struct site *site)
{
    const struct lt_tile *tile = &site->launch->tile;
    const int row = tile->dims[LT_X] / 2, last = tile->plane_sites - 1;
    const int first = site->block.index * LT_BLOCK + site->first_lane;
    const int first_y = (int)((unsigned)(first < last ? first : last) / (unsigned)row);
    const integer zero = {0};
    integer index = zero;
    EACH_LANE (lane)
        LANE(index, lane) = lane;
    index += first;
    site->is_real = index <= last;
    index = choose_integer(site->is_real, index, zero + last);
    site->y = zero + first_y;
    site->row_start = zero + first_y * row;
    for (mask over; LANES > 1 && any_lane(over = index - site->row_start >= row);) {
        site->y = choose_integer(over, site->y + 1, site->y);
        site->row_start = choose_integer(over, site->row_start + row, site->row_start);
    }
    const integer odd = (site->y + (global_z(site) + global_t(site) + site->block.parity)) & 1;
    site->x = ((index - site->row_start) << 1) + odd;
}

SITE_FUNCTION bool is_present(const struct lt_operand *operand)
{
    return operand->view.regions[1][1].base != NULL;
}

/* How many numbers into its region a block starts. */
SITE_FUNCTION ptrdiff_t block_offset(const struct site *site, const struct lt_view *view,
                                     const struct lt_region *region, struct block block)
{
    const int plane = block.z + block.t * region->row + region->shift;
    const int half_plane = plane * view->parities + (block.parity & (view->parities - 1));
    return ((ptrdiff_t)half_plane * site->launch->tile.blocks + block.index) * (view->reals * LT_BLOCK);
}

SITE_FUNCTION number *numbers_of(const struct lt_region *region)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(region->base));
#endif
    return (number *)region->base;
}

/* A site's complex components, counted over all members, lie two rows of a block apart. */
SITE_FUNCTION ptrdiff_t component_offset(int component)
{
    return (ptrdiff_t)component * 2 * LT_BLOCK;
}

SITE_FUNCTION ptrdiff_t own_offset(const struct site *site, const struct lt_operand *operand, int component)
{
    return block_offset(site, &operand->view, &operand->view.regions[1][1], site->block) + site->first_lane +
           component_offset(component);
}

SITE_FUNCTION number *own_numbers(const struct site *site, const struct lt_operand *operand, int component)
{
    return numbers_of(&operand->view.regions[1][1]) + own_offset(site, operand, component);
}

SITE_FUNCTION void load_components(cplx *out, int count, const number *from)
{
    UNROLL
    for (int k = 0; k < count; k++, from += component_offset(1))
        out[k] = make_cplx(load_real(from), load_real(from + LT_BLOCK));
}

/* Reads `count` components, starting at `first`. */
SITE_FUNCTION void load(cplx *out, int count, const struct site *site, const struct lt_operand *operand,
                        int first)
{
    load_components(out, count, own_numbers(site, operand, first));
}

SITE_FUNCTION void store(const cplx *in, int count, const struct site *site, const struct lt_operand *operand,
                         int first)
{
    number *to = own_numbers(site, operand, first);
    UNROLL
    for (int k = 0; k < count; k++, to += component_offset(1)) {
        store_real(to, in[k].re);
        store_real(to + LT_BLOCK, in[k].im);
    }
}

/* As load(), for a large operand that the kernel reads whole and just once. */
SITE_FUNCTION void load_once(cplx *out, int count, const struct site *site, const struct lt_operand *operand,
                             int first)
{
#ifdef __CUDA_ARCH__
    /* Marked for early eviction, it leaves the cache to what is read again. */
    const number *from = own_numbers(site, operand, first);
    UNROLL
    for (int k = 0; k < count; k++, from += component_offset(1))
        out[k] = make_cplx(__ldcs(from), __ldcs(from + LT_BLOCK));
#else
    /* A vector reads its block with gaps, which a CPU's prefetcher follows badly. So each load asks for its
     * share of the next block, and those shares come in the order of memory. */
    const struct lt_view *view = &operand->view;
    const number *next = numbers_of(&view->regions[1][1]) +
                         block_offset(site, view, &view->regions[1][1], site->next) +
                         (ptrdiff_t)site->first_lane * view->reals + (ptrdiff_t)first * 2 * LANES;
    UNROLL
    for (int k = 0; k < count * 2 * LANES; k += 64 / (int)sizeof(number))
        __builtin_prefetch(next + k, 0, 2);
    load(out, count, site, operand, first);
#endif
}

/* As load(), from a field of either precision. */
SITE_FUNCTION void load_converted(cplx *out, int count, const struct site *site,
                                  const struct lt_operand *operand, int first)
{
    typedef BY_PRECISION(float, double) other_number;
    if (operand->view.single == BY_PRECISION(false, true)) {
        load(out, count, site, operand, first);
        return;
    }
    const other_number *from =
        (const other_number *)operand->view.regions[1][1].base + own_offset(site, operand, first);
    UNROLL
    for (int k = 0; k < count; k++, from += component_offset(1)) {
        out[k] = cplx_of(0);
        EACH_LANE (lane) {
            LANE(out[k].re, lane) = (number)from[lane];
            LANE(out[k].im, lane) = (number)from[LT_BLOCK + lane];
        }
    }
}

SITE_FUNCTION integer wrapped(integer value, int step, int period)
{
    value += step;
    if (step > 0)
        return choose_integer(value >= period, value - period, value);
    return step < 0 ? choose_integer(value < 0, value + period, value) : value;
}

/* Which of a view's regions, along one axis, holds a coordinate that has moved by `step`. */
SITE_FUNCTION int side_of(int coordinate, int step, int extent)
{
    if (step > 0)
        return coordinate >= extent ? 2 : 1;
    return step < 0 && coordinate < 0 ? 0 : 1;
}

/* Reads, in each lane, the site of a half plane that `index` names. */
SITE_FUNCTION void load_sites(cplx *out, int count, const number *plane, ptrdiff_t block_size, integer index)
{
#ifdef LT_SIMD_BYTES
    /* Neighbours lie in a few aligned vectors, and loading and permuting those beats a gather. */
    const integer vector = index & -LANES;
    UNROLL
    for (int k = 0; k < count; k++)
        out[k] = cplx_of(0);
    for (unsigned missing = (1U << LANES) - 1; missing != 0;) {
        const int start = (int)vector[__builtin_ctz(missing)];
        const mask found = vector == start;
        const number *from = plane + (unsigned)start / LT_BLOCK * block_size + (unsigned)start % LT_BLOCK;
        UNROLL
        for (int k = 0; k < count; k++, from += component_offset(1)) {
            out[k].re = choose(found, permute(load_real(from), index), out[k].re);
            out[k].im = choose(found, permute(load_real(from + LT_BLOCK), index), out[k].im);
        }
        missing &= ~(unsigned)lane_bits(found);
    }
#else
    load_components(out, count, plane + (unsigned)index / LT_BLOCK * block_size + (unsigned)index % LT_BLOCK);
#endif
}

/* As load(), from a site that lies within the operand's reach. */
SITE_FUNCTION void load_at(cplx *out, int count, const struct site *site, const struct lt_operand *operand,
                           int first, struct shift by)
{
    const struct lt_tile *tile = &site->launch->tile;
    const struct lt_view *view = &operand->view;
    const struct block start = {site->block.z + by.z, site->block.t + by.t,
                                (site->block.parity + by.x + by.y + by.z + by.t) & 1, 0};
    const struct lt_region *region =
        &view->regions[side_of(start.z, by.z, tile->z_extent)][side_of(start.t, by.t, tile->t_extent)];
    const number *plane =
        numbers_of(region) + block_offset(site, view, region, start) + component_offset(first);
    const ptrdiff_t block_size = (ptrdiff_t)view->reals * LT_BLOCK;
    if (LANES > 1 && by.x == 0 && by.y == 0) {
        load_components(out, count, plane + site->block.index * block_size + site->first_lane);
        return;
    }
    const integer row_start = wrapped(site->row_start, by.y * (tile->dims[LT_X] / 2), tile->plane_sites);
    load_sites(out, count, plane, block_size, row_start + (wrapped(site->x, by.x, tile->dims[LT_X]) >> 1));
}

SITE_FUNCTION double *scalars_of(const struct lt_operand *operand)
{
    return (double *)operand->view.regions[1][1].base;
}

/* `factor` times the member's value in some scalars; `factor` alone where they are absent. */
SITE_FUNCTION real coefficient(double factor, const struct lt_operand *scalars, int member)
{
    return splat(is_present(scalars) ? factor * scalars_of(scalars)[member] : factor);
}

/* A CPU gathers a whole block's terms of each sum; a GPU thread holds its own. */
SITE_FUNCTION double *term_of(const struct site *site, int k, int lane)
{
#ifdef __CUDACC__
    return &site->sums[k + lane];
#else
    return &site->sums[k * LT_BLOCK + site->first_lane + lane];
#endif
}

/* Gives this site's term of the codelet's sum, or maximum, number `k`. */
SITE_FUNCTION void contribute(const struct site *site, int k, real term)
{
    const real kept = choose(site->is_real, term, splat(0));
    EACH_LANE (lane)
        *term_of(site, k, lane) = (double)LANE(kept, lane);
}

/* Makes maximum `k` the volume minus the number of the first marked site, or 0 where none is marked. */
SITE_FUNCTION void contribute_first(const struct site *site, int k, mask marked)
{
    marked &= site->is_real;
    EACH_LANE (lane)
        *term_of(site, k, lane) = LANE(marked, lane) ? (double)(volume(site) - site_number(site, lane)) : 0;
}

#endif
