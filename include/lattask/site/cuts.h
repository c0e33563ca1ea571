/* How an extent is cut into pieces whose thicknesses differ by at most one: into tiles, or into the blocks
 * that a coarser lattice's sites stand for. */
#ifndef LATTASK_SITE_CUTS_H
#define LATTASK_SITE_CUTS_H

#include <lattask/site/launch.h>

struct lt_range {
    int begin, end;
};

/* Where piece number `piece` begins. */
LT_SHARED_FUNCTION int lt_cut(int extent, int pieces, int piece)
{
    return (int)((unsigned)(extent * piece) / (unsigned)pieces);
}

LT_SHARED_FUNCTION int lt_piece_at(int extent, int pieces, int coordinate)
{
    return (int)((unsigned)((coordinate + 1) * pieces - 1) / (unsigned)extent);
}

#endif
