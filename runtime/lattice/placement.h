/* How a lattice is cut, and which workers its tiles live with. */
#ifndef LT_RUNTIME_LATTICE_PLACEMENT_H
#define LT_RUNTIME_LATTICE_PLACEMENT_H

#include "runtime/instance/runtime.h"

/* With several ranks it waits for them all, and takes the first one's choice. */
void lt_choose_grid(lattask_runtime *runtime, const int dims[LT_DIRECTIONS], int grid[2]);

/* The grid of a lattice with these extents that follows a larger one's, with at most so many tiles. */
void lt_shrink_grid(const int larger[2], const int dims[LT_DIRECTIONS], int most_tiles, int grid[2]);

/* Sets the homes of this rank's `count` tiles. */
void lt_deal_tiles(lattask_runtime *runtime, const int dims[LT_DIRECTIONS], const int grid[2], int count,
                   int *homes);

#endif
