/* Where a site function is, and how it adds to the lattice's sums. */
#ifndef LATTASK_SITE_SITE_H
#define LATTASK_SITE_SITE_H

#include <lattask/site/checks.h>
#include <lattask/site/complex.h>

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
#ifdef LT_CHECKED
    const struct lattask_codelet *codelet;
    const void *arguments;
#endif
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
    integer index = lane_numbers() + first;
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

/* A CPU gathers a whole block's terms of each sum; a GPU thread holds its own. */
SITE_FUNCTION double *term_of(const struct site *site, int k, int lane)
{
    LT_IF_CHECKED(lt_check_term(site->codelet, k);)
#ifdef __CUDACC__
    return &site->sums[k + lane];
#else
    return &site->sums[k * LT_BLOCK + site->first_lane + lane];
#endif
}

/* Gives this site's term of the codelet's sum, or maximum, number `k`. Without one the term is zero. */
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
