/* How a lattice is cut, and which workers its tiles live with. */
#ifndef LT_RUNTIME_LATTICE_PLACEMENT_H
#define LT_RUNTIME_LATTICE_PLACEMENT_H

#include "runtime/instance/runtime.h"

/* Those that a lattice is dealt to: some or all of the GPUs, or of the cores. */
struct lt_workers {
    const int *each;
    int count;
    bool with_cores; /* beside these GPUs, where that pays or is asked for */
};

struct lt_workers lt_all_workers(const struct lt_machine *machine);

/* How long they would take for a typical stencil on so many sites, in that many tiles. */
double lt_stencil_seconds(const struct lt_machine *machine, struct lt_workers workers, double sites,
                          int tiles);

/* With several ranks it waits for them all, and takes the first one's choice. */
void lt_choose_grid(lattask_runtime *runtime, struct lt_workers workers, const int dims[LT_DIRECTIONS],
                    int grid[2]);

/* The grid of a lattice with these extents that follows a larger one's, with at most so many tiles. */
void lt_shrink_grid(const int larger[2], const int dims[LT_DIRECTIONS], int most_tiles, int grid[2]);

/* Sets the homes of this rank's `count` tiles. */
void lt_deal_tiles(lattask_runtime *runtime, struct lt_workers workers, const int dims[LT_DIRECTIONS],
                   const int grid[2], int count, int *homes);

#endif
