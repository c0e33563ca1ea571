/* A lattice and its grid of tiles, numbered with z fastest. */
#ifndef LT_RUNTIME_LATTICE_LATTICE_H
#define LT_RUNTIME_LATTICE_LATTICE_H

#include "runtime/lattice/placement.h"

#include <lattask/site/layout.h>

struct lattask_lattice {
    lattask_runtime *runtime;
    const lattask_lattice *finest; /* itself, or the one that it was derived from in the end */
    int dims[LT_DIRECTIONS];
    int grid[2]; /* tiles along z and t */
    int tile_count;
    int first_tile, end_tile;     /* this rank's */
    bool may_move;                /* to a GPU, although its homes are cores */
    pthread_mutex_t halo_lock;    /* even reading a field may fill its halos */
    _Atomic uint64_t wide_fields; /* that have been made on it (field.c) */
    int homes[]; /* a worker for each of this rank's tiles, from the first on; at least one */
};

/* lattask_lattice_create() on some of the workers, with arguments that lt_require_cut() has passed. */
lattask_lattice *lt_lattice_on(lattask_runtime *runtime, struct lt_workers workers,
                               const int dims[LT_DIRECTIONS], const int tiles[2]);

/* A lattice for a coarser view of `parent`. Its extents may be as small as 2, and its tiles 1 thick. It has
 * at most so many of them, cut as the parent's are, and a rank may have none. */
lattask_lattice *lt_derived_lattice(const lattask_lattice *parent, const int dims[LT_DIRECTIONS],
                                    int most_tiles);

/* Whether one step can finish a sum over it. */
static inline bool lt_is_one_piece(const lattask_lattice *lattice)
{
    return lattice->tile_count == 1 && lattice->runtime->info.ranks == 1;
}

/* lt_tasks_go_on() for its runtime. */
static inline bool lt_goes_on(const lattask_lattice *lattice)
{
    return lt_tasks_go_on(&lattice->runtime->tasks);
}

static inline int64_t lt_volume_of(const int dims[LT_DIRECTIONS])
{
    return (int64_t)dims[LT_X] * dims[LT_Y] * dims[LT_Z] * dims[LT_T];
}

/* Fails for extents that no lattice can have. */
bool lt_require_dims(const int dims[LT_DIRECTIONS]);

/* And for tiles that do not fit them. {0, 0} leaves those open. */
bool lt_require_cut(const int dims[LT_DIRECTIONS], const int tiles[2]);

struct lt_tile lt_tile_of(const lattask_lattice *lattice, int tile);

/* The tile that holds the plane at z and t. */
int lt_tile_at(const lattask_lattice *lattice, int z, int t);

int lt_rank_of(const lattask_lattice *lattice, int tile);

static inline bool lt_is_local(const lattask_lattice *lattice, int tile)
{
    return tile >= lattice->first_tile && tile < lattice->end_tile;
}

/* Tile -1 is the place of work for the whole lattice, such as arithmetic on its sums. */
struct lt_place lt_place_of(const lattask_lattice *lattice, int tile);

/* Of this rank's tiles together. */
int64_t lt_local_planes(const lattask_lattice *lattice);

bool lt_homes_share_memory(const lattask_lattice *lattice, int tile, const lattask_lattice *other,
                           int other_tile);

/* Whether two tiles will be found in one memory, so that one can read the other without a halo. */
bool lt_tiles_share_memory(const lattask_lattice *lattice, int a, int b);

/* "(x, y, z, t)", for a site's number with x fastest. */
struct lt_site_name {
    char text[40];
};

struct lt_site_name lt_site_name(const lattask_lattice *lattice, int64_t site);

#endif
