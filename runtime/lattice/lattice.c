#include "runtime/lattice/lattice.h"

#include "runtime/base/error.h"

#include <lattask/host_array.h>
#include <lattask/machine.h>
#include <lattask/site/cuts.h>

#include <starpu.h>

#include <stdio.h>
#include <stdlib.h>

struct lt_tile lt_tile_of(const lattask_lattice *lattice, int tile)
{
    const int *dims = lattice->dims, *grid = lattice->grid;
    const int z = tile % grid[0], t = tile / grid[0];
    const int plane_sites = dims[LT_X] / 2 * dims[LT_Y];
    return (struct lt_tile){
        .dims = {dims[LT_X], dims[LT_Y], dims[LT_Z], dims[LT_T]},
        .z_origin = lt_cut(dims[LT_Z], grid[0], z),
        .t_origin = lt_cut(dims[LT_T], grid[1], t),
        .z_extent = lt_cut(dims[LT_Z], grid[0], z + 1) - lt_cut(dims[LT_Z], grid[0], z),
        .t_extent = lt_cut(dims[LT_T], grid[1], t + 1) - lt_cut(dims[LT_T], grid[1], t),
        .plane_sites = plane_sites,
        .blocks = (plane_sites + LT_BLOCK - 1) / LT_BLOCK,
    };
}

int lt_tile_at(const lattask_lattice *lattice, int z, int t)
{
    return lt_piece_at(lattice->dims[LT_Z], lattice->grid[0], z) +
           lt_piece_at(lattice->dims[LT_T], lattice->grid[1], t) * lattice->grid[0];
}

int lt_rank_of(const lattask_lattice *lattice, int tile)
{
    return lt_piece_at(lattice->tile_count, lattice->runtime->info.ranks, tile);
}

struct lt_place lt_place_of(const lattask_lattice *lattice, int tile)
{
    const int first = lattice->first_tile;
    return (struct lt_place){
        .lattice = lattice->finest,
        .tile = lattice->end_tile == first + 1 ? first : tile,
        .home = lattice->homes[tile < 0 ? 0 : tile - first],
    };
}

int lattask_lattice_gpu(const lattask_lattice *lattice)
{
    const lattask_runtime *runtime = lattice->runtime;
    const struct lt_machine *machine = &runtime->machine;
    const bool has_no_choice = machine->gpus == 1 && machine->devices == LATTASK_DEVICES_GPU;
    bool is_on_one =
        runtime->info.ranks == 1 && lt_is_gpu(lattice->homes[0]) && (machine->follows_homes || has_no_choice);
    for (int tile = 1; is_on_one && tile < lattice->tile_count; tile++)
        is_on_one = lattice->homes[tile] == lattice->homes[0];
    return is_on_one ? starpu_worker_get_devid(lattice->homes[0]) : -1;
}

int64_t lt_local_planes(const lattask_lattice *lattice)
{
    int64_t planes = 0;
    for (int index = lattice->first_tile; index < lattice->end_tile; index++)
        planes += (int64_t)lt_tile_of(lattice, index).z_extent * lt_tile_of(lattice, index).t_extent;
    return planes;
}

bool lt_homes_share_memory(const lattask_lattice *lattice, int tile, const lattask_lattice *other,
                           int other_tile)
{
    return lt_is_local(lattice, tile) && lt_is_local(other, other_tile) &&
           lt_memory_of(lt_place_of(lattice, tile).home) == lt_memory_of(lt_place_of(other, other_tile).home);
}

bool lt_tiles_share_memory(const lattask_lattice *lattice, int a, int b)
{
    return a == b ||
           (lattice->runtime->machine.tiles_stay_home && lt_homes_share_memory(lattice, a, lattice, b));
}

struct lt_site_name lt_site_name(const lattask_lattice *lattice, int64_t site)
{
    short at[LT_DIRECTIONS];
    for (int mu = 0; mu < LT_DIRECTIONS; site /= lattice->dims[mu++])
        at[mu] = (short)(site % lattice->dims[mu]);
    struct lt_site_name name;
    (void)snprintf(name.text, sizeof name.text, "(%d, %d, %d, %d)", at[LT_X], at[LT_Y], at[LT_Z], at[LT_T]);
    return name;
}

bool lt_require_dims(const int dims[LT_DIRECTIONS])
{
    for (int mu = 0; mu < LT_DIRECTIONS; mu++)
        LT_REQUIRE(dims[mu] >= LATTASK_MIN_EXTENT && dims[mu] <= LATTASK_MAX_EXTENT && dims[mu] % 2 == 0,
                   "the lattice's extent along %c is %d, but must be even and from %d to %d", "xyzt"[mu],
                   dims[mu], LATTASK_MIN_EXTENT, LATTASK_MAX_EXTENT);
    return lt_ok();
}

static bool check_grid(const int dims[LT_DIRECTIONS], const int grid[2])
{
    for (int axis = 0; axis < 2; axis++) {
        const int extent = dims[LT_Z + axis];
        LT_REQUIRE(grid[axis] >= 1 && grid[axis] <= extent / LATTASK_MIN_TILE,
                   "%d tiles along %c do not fit its %d sites: the smallest tile is %d thick, so use 1 to %d",
                   grid[axis], "zt"[axis], extent, LATTASK_MIN_TILE, extent / LATTASK_MIN_TILE);
    }
    return lt_ok() &&
           LT_REQUIRE(grid[0] * grid[1] <= LATTASK_MAX_TILES, "%d tiles are more than the limit, %d",
                      grid[0] * grid[1], LATTASK_MAX_TILES);
}

static bool is_automatic(const int tiles[2])
{
    return tiles[0] == 0 && tiles[1] == 0;
}

bool lt_require_cut(const int dims[LT_DIRECTIONS], const int tiles[2])
{
    return lt_require_dims(dims) && (is_automatic(tiles) || check_grid(dims, tiles));
}

/* With no homes yet. */
static lattask_lattice *new_lattice(lattask_runtime *runtime, const int dims[LT_DIRECTIONS],
                                    const int grid[2])
{
    const int count = grid[0] * grid[1], rank = runtime->info.rank, ranks = runtime->info.ranks;
    const int first = lt_cut(count, ranks, rank), end = lt_cut(count, ranks, rank + 1);
    lattask_lattice *made =
        lt_allocate(1, sizeof *made + (size_t)(end - first + 1) * sizeof *made->homes, "a lattice");
    if (made == NULL)
        return NULL;
    *made = (lattask_lattice){
        runtime, made,           {dims[LT_X], dims[LT_Y], dims[LT_Z], dims[LT_T]}, {grid[0], grid[1]}, count,
        first,   .end_tile = end};
    (void)pthread_mutex_init(&made->halo_lock, NULL);
    return made;
}

lattask_lattice *lt_derived_lattice(const lattask_lattice *parent, const int dims[LT_DIRECTIONS],
                                    int most_tiles)
{
    if (!lt_ok())
        return NULL;
    int grid[2];
    lt_shrink_grid(parent->grid, dims, most_tiles, grid);
    lattask_lattice *made = new_lattice(parent->runtime, dims, grid);
    if (made == NULL)
        return NULL;
    made->finest = parent->finest;
    made->homes[0] = parent->homes[0];
    const int count = made->end_tile - made->first_tile;
    for (int tile = 1; tile < count; tile++)
        made->homes[tile] = parent->homes[lt_cut(parent->end_tile - parent->first_tile, count, tile)];
    return made;
}

lattask_lattice *lt_lattice_on(lattask_runtime *runtime, struct lt_workers workers,
                               const int dims[LT_DIRECTIONS], const int tiles[2])
{
    int grid[2] = {tiles[0], tiles[1]};
    if (is_automatic(tiles))
        lt_choose_grid(runtime, workers, dims, grid);
    const int count = grid[0] * grid[1], ranks = runtime->info.ranks;
    if (!lt_ok() || !LT_REQUIRE(count >= ranks, "%d ranks need as many tiles, and there %s %d", ranks,
                                is_automatic(tiles) ? "can be only" : "are", count))
        return NULL;
    lattask_lattice *made = new_lattice(runtime, dims, grid);
    if (made != NULL)
        lt_deal_tiles(runtime, workers, dims, grid, made->end_tile - made->first_tile, made->homes);
    return made;
}

lattask_status lattask_lattice_create(lattask_runtime *runtime, const int dims[4], const int tiles[2],
                                      lattask_lattice **lattice)
{
    static const int automatic[2] = {0, 0};
    if (!LT_GIVEN(lattice))
        return lt_finish();
    *lattice = NULL;
    tiles = tiles != NULL ? tiles : automatic;
    if (LT_GIVEN(runtime) && LT_GIVEN(dims) && lt_require_cut(dims, tiles))
        *lattice = lt_lattice_on(runtime, lt_all_workers(&runtime->machine), dims, tiles);
    return lt_finish();
}

void lattask_lattice_free(lattask_lattice *lattice)
{
    if (lattice == NULL)
        return;
    lt_tasks_flush(&lattice->runtime->tasks); /* or a new lattice at this address could join its task */
    (void)pthread_mutex_destroy(&lattice->halo_lock);
    free(lattice);
}

const int *lattask_lattice_dims(const lattask_lattice *lattice)
{
    return lattice->dims;
}

const int *lattask_lattice_tiles(const lattask_lattice *lattice)
{
    return lattice->grid;
}

int64_t lattask_lattice_volume(const lattask_lattice *lattice)
{
    return lt_volume_of(lattice->dims);
}

bool lattask_home_describe(const lattask_lattice *lattice, int tile, lattask_home *description)
{
    if (lattice == NULL || description == NULL || tile < 0 || tile >= lattice->tile_count)
        return false;
    const struct lt_tile own = lt_tile_of(lattice, tile);
    const lattask_home whole = {.origin = {own.z_origin, own.t_origin},
                                .extent = {own.z_extent, own.t_extent},
                                .rank = lt_rank_of(lattice, tile),
                                .worker = lt_is_local(lattice, tile) ? lt_place_of(lattice, tile).home : -1};
    return lt_give_description(description, &whole, sizeof whole);
}
