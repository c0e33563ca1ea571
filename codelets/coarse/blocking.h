/* Coarse lattices, and how their sites stand for blocks of a finer lattice's.
 *
 * A coarse site has too many components, and a coarse plane too few sites, for a lane to take a site. So a
 * lane takes one component: to the runtime, a coarse vector is a complex scalar on a lattice that is
 * `components` times as long in x. Halos, sums and vector algebra then need nothing new. In a plane, lane
 * number `components` s + 2 k + c has null vector k and chirality c of site s, which is y X/2 + x/2 in its
 * parity.
 *
 * All extents are even, and a SIMD vector's lanes belong to one site. Vectors are in single precision. A
 * matrix at each site is a batch of its columns or, packed, one half-precision member that has a row in each
 * lane. */
#ifndef LT_CODELETS_COARSE_BLOCKING_H
#define LT_CODELETS_COARSE_BLOCKING_H

#include <lattask/kernel.h>

enum { LT_COMPONENT_CHUNK = 16, LT_MOST_COMPONENTS = LATTASK_MAX_BATCH, LT_COARSE_LINKS = 2 * LT_DIRECTIONS };

struct lt_grid {
    int extents[LT_DIRECTIONS];
    int components; /* a multiple of the chunk, or 1 on the lattice of spinors */
};

/* The blocks are the pieces of site/cuts.h. */
struct lt_blocking {
    struct lt_grid fine, coarse;
};

/* The blocks whose coordinates along some axes add up to a parity. Zeros select all sites of all blocks. */
struct lt_selection {
    int axes; /* a bit for each */
    int parity;
    int side; /* with one axis, -1 or 1 takes just the blocks' first or last sites along it */
};

/* A kernel with a codelet for each of these takes so many members in one part, which share what it reads. */
enum { LT_GROUP_SIZES = 3 };

static inline int lt_group_size(int index)
{
    return index == 0 ? 12 : (index == 1 ? 4 : 1);
}

/* The largest that divides the batch. */
static inline int lt_group_for(int batch)
{
    int index = 0;
    while (batch % lt_group_size(index) != 0)
        index++;
    return index;
}

#endif
