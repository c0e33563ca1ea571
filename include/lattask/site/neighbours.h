/* How a site function reads its operands at other sites. */
#ifndef LATTASK_SITE_NEIGHBOURS_H
#define LATTASK_SITE_NEIGHBOURS_H

#include <lattask/site/access.h>

/* Room for the rows of neighbours that do not lie side by side in their field. */
struct gathered {
    real rows[LANES > 1 ? MAX_ROWS *LT_BLOCK / LANES : 1];
};

SITE_FUNCTION integer wrapped(integer value, int step, int stride, int period)
{
    value += step * stride;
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

/* The sites of one parity in an x-y plane. */
struct half_plane {
    const number *start;
    ptrdiff_t block_size;
};

SITE_FUNCTION const number *site_in(struct half_plane plane, unsigned index)
{
    return plane.start + index / LT_BLOCK * plane.block_size + index % LT_BLOCK;
}

#ifdef LT_SIMD_BYTES
/* Neighbours lie in a few aligned vectors, mostly two, and loading and permuting those beats a gather
 * instruction. */
LARGE_SITE_FUNCTION const number *gather(struct gathered *spare, int rows, struct half_plane plane,
                                         integer index)
{
    const integer vector = index & -LANES;
    const mask in_last = vector == vector[LANES - 1];
    number *to = (number *)spare->rows;
    const ptrdiff_t end = (ptrdiff_t)rows * LT_BLOCK;
    const number *first = site_in(plane, (unsigned)vector[0]),
                 *last = site_in(plane, (unsigned)vector[LANES - 1]);
    for (ptrdiff_t k = 0; k < end; k += LT_BLOCK)
        store_real(to + k, choose(in_last, permute(load_real(last + k), index),
                                  permute(load_real(first + k), index)));
    for (unsigned missing = lane_bits((vector != vector[0]) & ~in_last); missing != 0;) {
        const int start = (int)vector[__builtin_ctz(missing)];
        const mask found = vector == start;
        const number *from = site_in(plane, (unsigned)start);
        for (ptrdiff_t k = 0; k < end; k += LT_BLOCK)
            store_real(to + k, choose(found, permute(load_real(from + k), index), load_real(to + k)));
        missing &= ~(unsigned)lane_bits(found);
    }
    return to;
}
#endif

/* Whether the site lies in a halo that has half of each member. */
SITE_FUNCTION bool is_halved(const struct site *site, const struct lattask_stencil *operand, struct shift by)
{
    const struct lt_tile *tile = &site->launch->tile;
    const int region = 3 * side_of(site->block.z + by.z, by.z, tile->z_extent) +
                       side_of(site->block.t + by.t, by.t, tile->t_extent);
    return operand->around.halved >> region & 1;
}

/* The plane in which a neighbour lies. `halvings` is 1 where it is_halved(). */
SITE_FUNCTION struct half_plane plane_at(struct span span, const struct site *site,
                                         const struct lattask_stencil *operand, struct shift by, int halvings)
{
    const struct lt_tile *tile = &site->launch->tile;
    const struct lt_view *view = &operand->local.view;
    check_access(LATTASK_READ, span, site, &operand->local, by);
    const struct block start = {site->block.z + by.z, site->block.t + by.t,
                                (site->block.parity + by.x + by.y + by.z + by.t) & 1, 0};
    const struct lt_region *region =
        &operand->around
             .regions[side_of(start.z, by.z, tile->z_extent)][side_of(start.t, by.t, tile->t_extent)];
    const struct half_plane plane = {
        numbers_of(region) + ((block_offset(site, view, region, start) + first_row_offset(span)) >> halvings),
        (ptrdiff_t)view->rows * LT_BLOCK >> halvings};
    return plane;
}

/* Other planes, and the rows ahead in this one, have left the cache. This is the vector's share of a later
 * block. */
SITE_FUNCTION struct lines neighbours_ahead(struct half_plane plane, struct span span,
                                            const struct site *site, struct shift by)
{
    const number *block =
        plane.start + (site->block.index + 1 + (by.y < 0 ? -by.y : by.y)) * plane.block_size;
    return lines_from(block + (ptrdiff_t)site->first_lane * row_count(span), row_count(span));
}

/* Where load_rows() finds a neighbour in its plane: in the field, or else in `spare`. */
SITE_FUNCTION const number *rows_in(struct gathered *spare, struct half_plane plane, struct span span,
                                    const struct site *site, struct shift by)
{
    const struct lt_tile *tile = &site->launch->tile;
#ifdef LT_SIMD_BYTES
    if (by.x == 0 && by.y == 0)
        return plane.start + site->block.index * plane.block_size + site->first_lane;
#endif
    const integer index = wrapped(site->row_start, by.y, tile->dims[LT_X] / 2, tile->plane_sites) +
                          (wrapped(site->x, by.x, 1, tile->dims[LT_X]) >> 1);
    const unsigned first = (unsigned)LANE(index, 0);
#ifdef LT_SIMD_BYTES
    if (first % LT_BLOCK > LT_BLOCK - LANES || any_lane(index != lane_numbers() + (int)first))
        return gather(spare, row_count(span), plane, index);
#endif
    (void)spare, (void)span;
    return site_in(plane, first);
}

/* The same for any site within the operand's reach. */
SITE_FUNCTION const number *rows_at(struct gathered *spare, struct span span, const struct site *site,
                                    const struct lattask_stencil *operand, struct shift by)
{
    const struct half_plane plane = plane_at(span, site, operand, by, 0);
    if (LANES > 1 && by.x == 0 && (by.y == 0 || by.y == operand->reach))
        prefetch(neighbours_ahead(plane, span, site, by));
    return rows_in(spare, plane, span, site, by);
}

SITE_FUNCTION void load_at(cplx *out, struct span span, const struct site *site,
                           const struct lattask_stencil *operand, struct shift by)
{
    struct gathered spare;
    load_rows(out, span, rows_at(&spare, span, site, operand, by));
}

#endif
