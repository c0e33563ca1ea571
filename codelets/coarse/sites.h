/* What site functions need on the lattices of blocking.h. They are submitted as `packed`, and are empty in
 * the other precisions. */
#ifndef LT_CODELETS_COARSE_SITES_H
#define LT_CODELETS_COARSE_SITES_H

#include "codelets/coarse/blocking.h"
#include <lattask/site/cuts.h>
#include <lattask/site/define.h>
#include <lattask/site/neighbours.h>

enum { MEMBER_STRIDE = 2 * LT_BLOCK }; /* between a coarse vector's members */

struct coarse_site {
    int at[LT_DIRECTIONS];
    int index;     /* in its half plane */
    int component; /* of the first lane */
};

SITE_FUNCTION struct coarse_site coarse_site_of(const struct site *site, const struct lt_grid *grid)
{
    const int first = site->block.index * LT_BLOCK + site->first_lane,
              last = site->launch->tile.plane_sites - 1;
    const unsigned lane = (unsigned)(first < last ? first : last), row = (unsigned)grid->extents[LT_X] / 2;
    const int index = (int)(lane / (unsigned)grid->components), y = (int)((unsigned)index / row);
    const int x =
        2 * (index - y * (int)row) + ((y + global_z(site) + global_t(site) + site->block.parity) & 1);
    const struct coarse_site found = {
        {x, y, global_z(site), global_t(site)}, index, (int)lane - index * grid->components};
    return found;
}

/* The first lane of the site at x and y. */
SITE_FUNCTION unsigned lane_at(const struct lt_grid *grid, int x, int y)
{
    return (unsigned)((y * (grid->extents[LT_X] >> 1) + (x >> 1)) * grid->components);
}

SITE_FUNCTION struct half_plane half_plane_in(const struct lt_view *view, const struct lt_region *region,
                                              const struct lt_grid *grid, struct block block)
{
    const unsigned blocks = (lane_at(grid, 0, grid->extents[LT_Y]) + LT_BLOCK - 1) / LT_BLOCK;
    const ptrdiff_t block_size = (ptrdiff_t)view->rows * LT_BLOCK;
    const int index = (block.z + block.t * region->row + region->shift) * view->parities +
                      (block.parity & (view->parities - 1));
    const struct half_plane plane = {numbers_of(region) + block_size * blocks * index, block_size};
    return plane;
}

/* Of a field on another lattice than the kernel's. */
SITE_FUNCTION struct half_plane foreign_plane(const struct lattask_local *field, const struct lt_grid *grid,
                                              int z, int t, int parity)
{
    const struct block block = {z, t, parity, 0};
    return half_plane_in(&field->view, &field->view.own, grid, block);
}

SITE_FUNCTION bool is_selected(struct lt_selection selection, const int *at)
{
    int sum = 0;
    UNROLL
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        sum += selection.axes >> mu & at[mu];
    return (sum & 1) == selection.parity;
}

/* The fine coordinates of a block along mu. */
SITE_FUNCTION struct lt_range block_range(const struct lt_blocking *blocking, int mu, int block)
{
    const int extent = blocking->fine.extents[mu], blocks = blocking->coarse.extents[mu];
    const struct lt_range range = {lt_cut(extent, blocks, block), lt_cut(extent, blocks, block + 1)};
    return range;
}

SITE_FUNCTION int block_at(const struct lt_blocking *blocking, int mu, int coordinate)
{
    return lt_piece_at(blocking->fine.extents[mu], blocking->coarse.extents[mu], coordinate);
}

/* It keeps every bit, as a packed row needs. */
SITE_FUNCTION real in_all_lanes(const number *from)
{
    return splat_number(*from);
}

/* from[0] in the lanes of the first chirality, and from[apart] in the others. */
SITE_FUNCTION real by_chirality(const struct site *site, const number *from, ptrdiff_t apart)
{
    if (LANES == 1)
        return in_all_lanes(from + (site->first_lane & 1) * apart);
    return choose((lane_numbers() & 1) == 1, in_all_lanes(from + apart), in_all_lanes(from));
}

/* A component of a coarse vector, and the next for the second chirality if `apart` is 1. */
SITE_FUNCTION cplx shared_component(const struct site *site, const number *from, int apart)
{
    return make_cplx(by_chirality(site, from, apart), by_chirality(site, from + LT_BLOCK, apart));
}

SITE_FUNCTION cplx load_component(const number *from)
{
    return make_cplx(load_real(from), load_real(from + LT_BLOCK));
}

SITE_FUNCTION struct span vector_member(int member)
{
    const struct span span = {1, 1, member, false};
    return span;
}

SITE_FUNCTION cplx own_component(const struct site *site, const struct lattask_local *vector, int member)
{
    return load_component(own_numbers(vector_member(member), site, vector));
}

SITE_FUNCTION void store_component(cplx value, const struct site *site, const struct lattask_local *vector,
                                   int member)
{
    store(&value, vector_member(member), site, vector);
}

/* A packed row as multiples of its member's scale, times 1 or -1. */
SITE_FUNCTION cplx signed_steps(real row, real sign)
{
#if PACKED
    const real offset = sign * splat(-STEP_BIAS);
    return scaled_plus(sign, biased_steps(row), make_cplx(offset, offset));
#else
    return make_cplx(row, sign);
#endif
}

/* As store(), for a packed member of any length. */
SITE_FUNCTION void store_packed(const cplx *values, struct span span, const struct site *site,
                                const struct lattask_local *out)
{
#if PACKED
    number *to = numbers_to_write(span, site, out);
    const struct fixed_point fixed = fixed_point_for(values, span.components);
    store_real(to, fixed.scale);
    for (ptrdiff_t k = 0; k < span.components; k++)
        store_real(to + (1 + k) * LT_BLOCK, packed_row(values[k], fixed.steps_per_unit));
#else
    (void)values, (void)span, (void)site, (void)out;
#endif
}

/* The codelet `name` from `function` and `function_cost`, which take the last argument as a constant. */
#define COARSE_CODELET(launcher, name, function, type, operand_list, constant)                               \
    SITE_FUNCTION void name##_site(const struct type *op, const struct site *site)                           \
    {                                                                                                        \
        if (PACKED)                                                                                          \
            function(op, site, constant);                                                                    \
    }                                                                                                        \
    COST_FUNCTION name##_cost(const struct type *op)                                                         \
    {                                                                                                        \
        return function##_cost(op, constant);                                                                \
    }                                                                                                        \
    LT_LAUNCHED_BY(launcher, name##_site, name, type, operand_list, SUMS(0), MAXIMA(0))

#define FOR_EACH_GROUP_SIZE(launcher, function, type, operand_list)                                          \
    COARSE_CODELET(launcher, function##_x12, function, type, operand_list, 12)                               \
    COARSE_CODELET(launcher, function##_x4, function, type, operand_list, 4)                                 \
    COARSE_CODELET(launcher, function##_x1, function, type, operand_list, 1)

enum { LARGEST_GROUP = 12 };

#endif
