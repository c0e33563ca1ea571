/* How a site function reads and writes its operands, at its site and nearby. */
#ifndef LT_CODELETS_SITE_ACCESS_H
#define LT_CODELETS_SITE_ACCESS_H

#include "codelets/site/site.h"
#include "codelets/site/storage.h"

SITE_FUNCTION bool is_present(const struct lt_operand *operand)
{
    return operand->view.regions[1][1].base != NULL;
}

SITE_FUNCTION double *scalars_of(const struct lt_operand *operand)
{
    return (double *)operand->view.regions[1][1].base;
}

/* How many numbers into its region a block starts. */
SITE_FUNCTION ptrdiff_t block_offset(const struct site *site, const struct lt_view *view,
                                     const struct lt_region *region, struct block block)
{
    const int plane = block.z + block.t * region->row + region->shift;
    const int half_plane = plane * view->parities + (block.parity & (view->parities - 1));
    return ((ptrdiff_t)half_plane * site->launch->tile.blocks + block.index) * (view->rows * LT_BLOCK);
}

SITE_FUNCTION number *numbers_of(const struct lt_region *region)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(region->base));
#endif
    return (number *)region->base;
}

SITE_FUNCTION ptrdiff_t own_offset(struct span span, const struct site *site, const struct lt_view *view)
{
    return block_offset(site, view, &view->regions[1][1], site->block) + site->first_lane +
           first_row_offset(span);
}

SITE_FUNCTION number *own_numbers(struct span span, const struct site *site, const struct lt_operand *operand)
{
    return numbers_of(&operand->view.regions[1][1]) + own_offset(span, site, &operand->view);
}

SITE_FUNCTION void load_rows(cplx *out, struct span span, const number *from)
{
    real rows[MAX_ROWS] = {splat(0)};
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        rows[k] = load_real(from + k * LT_BLOCK);
    decode(out, span, rows);
}

SITE_FUNCTION void load(cplx *out, struct span span, const struct site *site,
                        const struct lt_operand *operand)
{
    load_rows(out, span, own_numbers(span, site, operand));
}

SITE_FUNCTION void store(const cplx *in, struct span span, const struct site *site,
                         const struct lt_operand *operand)
{
    number *to = own_numbers(span, site, operand);
    real rows[MAX_ROWS] = {splat(0)};
    encode(rows, span, in);
    UNROLL
    for (ptrdiff_t k = 0; k < row_count(span); k++)
        store_real(to + k * LT_BLOCK, rows[k]);
}

#ifndef __CUDA_ARCH__
/* As many numbers as one vector reads from so many rows, in the order of memory. */
SITE_FUNCTION void prefetch_share(const number *from, int rows)
{
    UNROLL
    for (int k = 0; k < rows * LANES; k += 64 / (int)sizeof(number))
        __builtin_prefetch(from + k, 0, 2);
}
#endif

/* A CPU's vector reads its block with gaps, which the prefetcher follows badly. So a kernel that reads all of
 * an operand asks, with each load, for a share of the next block, in the order of memory. */
SITE_FUNCTION void read_rows_ahead(int first_row, int rows, const struct site *site,
                                   const struct lt_operand *operand)
{
#ifdef __CUDA_ARCH__
    (void)first_row, (void)rows, (void)site, (void)operand;
#else
    const struct lt_view *view = &operand->view;
    const number *next = numbers_of(&view->regions[1][1]) +
                         block_offset(site, view, &view->regions[1][1], site->next) +
                         (ptrdiff_t)site->first_lane * view->rows + (ptrdiff_t)first_row * LANES;
    prefetch_share(next, rows);
#endif
}

SITE_FUNCTION void read_ahead(struct span span, const struct site *site, const struct lt_operand *operand)
{
    read_rows_ahead(span.first * member_rows(span), row_count(span), site, operand);
}

SITE_FUNCTION void load_stored_as(cplx *out, struct span span, const struct site *site,
                                  const struct lt_view *view, int bits)
{
    span.packed = bits == 16;
    const ptrdiff_t size = bits == 64 ? sizeof(double) : sizeof(float);
    const char *member = (const char *)view->regions[1][1].base + size * own_offset(span, site, view);
    UNROLL_ON_GPU
    for (int k = 0; k < span.components; k++) {
        out[k] = cplx_of(0);
        EACH_LANE (lane) {
            LANE(out[k].re, lane) = stored_number(member + size * lane, bits, 2 * k);
            LANE(out[k].im, lane) = stored_number(member + size * lane, bits, 2 * k + 1);
        }
    }
}

/* As load(), for one member of a field in any precision. */
SITE_FUNCTION void load_converted(cplx *out, struct span span, const struct site *site,
                                  const struct lt_operand *operand)
{
    if (operand->view.bits == 64)
        load_stored_as(out, span, site, &operand->view, 64);
    else if (operand->view.bits == 32)
        load_stored_as(out, span, site, &operand->view, 32);
    else
        load_stored_as(out, span, site, &operand->view, 16);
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
SITE_FUNCTION void load_sites(cplx *out, struct span span, const number *plane, ptrdiff_t block_size,
                              integer index)
{
#ifdef LT_SIMD_BYTES
    const unsigned first = (unsigned)index[0];
    if (first % LT_BLOCK <= LT_BLOCK - LANES && !any_lane(index != lane_numbers() + (int)first)) {
        load_rows(out, span, plane + first / LT_BLOCK * block_size + first % LT_BLOCK);
        return;
    }
    /* Neighbours lie in a few aligned vectors, and loading and permuting those beats a gather. */
    const integer vector = index & -LANES;
    real rows[MAX_ROWS] = {splat(0)};
    for (unsigned missing = (1U << LANES) - 1; missing != 0;) {
        const int start = (int)vector[__builtin_ctz(missing)];
        const mask found = vector == start;
        const number *from = plane + (unsigned)start / LT_BLOCK * block_size + (unsigned)start % LT_BLOCK;
        UNROLL
        for (ptrdiff_t k = 0; k < row_count(span); k++)
            rows[k] = choose(found, permute(load_real(from + k * LT_BLOCK), index), rows[k]);
        missing &= ~(unsigned)lane_bits(found);
    }
    decode(out, span, rows);
#else
    load_rows(out, span, plane + (unsigned)index / LT_BLOCK * block_size + (unsigned)index % LT_BLOCK);
#endif
}

/* As load(), from a site that lies within the operand's reach. */
SITE_FUNCTION void load_at(cplx *out, struct span span, const struct site *site,
                           const struct lt_operand *operand, struct shift by)
{
    const struct lt_tile *tile = &site->launch->tile;
    const struct lt_view *view = &operand->view;
    const struct block start = {site->block.z + by.z, site->block.t + by.t,
                                (site->block.parity + by.x + by.y + by.z + by.t) & 1, 0};
    const struct lt_region *region =
        &view->regions[side_of(start.z, by.z, tile->z_extent)][side_of(start.t, by.t, tile->t_extent)];
    const number *plane =
        numbers_of(region) + block_offset(site, view, region, start) + first_row_offset(span);
    const ptrdiff_t block_size = (ptrdiff_t)view->rows * LT_BLOCK;
#ifdef LT_SIMD_BYTES
    /* Other planes, and the rows ahead in this one, have left the cache: ask for a share of a later block.
     */
    if (by.x == 0 && by.y >= 0) {
        const number *later =
            plane + (site->block.index + 1 + by.y) * block_size + site->first_lane * row_count(span);
        prefetch_share(later, row_count(span));
    }
#endif
    if (LANES > 1 && by.x == 0 && by.y == 0) {
        load_rows(out, span, plane + site->block.index * block_size + site->first_lane);
        return;
    }
    const integer row_start = wrapped(site->row_start, by.y * (tile->dims[LT_X] / 2), tile->plane_sites);
    load_sites(out, span, plane, block_size, row_start + (wrapped(site->x, by.x, tile->dims[LT_X]) >> 1));
}

#endif
