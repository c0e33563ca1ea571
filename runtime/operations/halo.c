#include "runtime/operations/halo.h"

#include "runtime/base/error.h"
#include "runtime/operations/gather.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* Counted from the tile's origin. A side is 0 behind the tile, 1 level with it, 2 ahead. */
static struct lt_rectangle region_of(const struct lt_tile *tile, int z_side, int t_side, int depth)
{
    const int z_starts[] = {-depth, 0, tile->z_extent}, t_starts[] = {-depth, 0, tile->t_extent};
    return (struct lt_rectangle){z_starts[z_side], t_starts[t_side], z_side == 1 ? tile->z_extent : depth,
                                 t_side == 1 ? tile->t_extent : depth};
}

static struct lt_rectangle in_lattice(const struct lt_tile *tile, struct lt_rectangle region)
{
    return (struct lt_rectangle){tile->z_origin + region.z, tile->t_origin + region.t, region.z_extent,
                                 region.t_extent};
}

static bool is_read(const struct lt_operand *operand, int z_side, int t_side)
{
    const int steps_aside = (z_side != 1) + (t_side != 1);
    const int unseen = operand->outlook == LT_ONLY_AHEAD ? 0 : 2;
    if ((operand->outlook != LT_ALL_AROUND && (z_side == unseen || t_side == unseen)) ||
        (operand->on_slice && t_side != 1))
        return false;
    return steps_aside == 0 || (operand->reach > 0 && (steps_aside == 1 || operand->corners));
}

static bool in_place(const lattask_lattice *lattice, int tile, struct lt_piece first)
{
    return first.is_whole && lt_tiles_share_memory(lattice, tile, first.owner);
}

static bool needs_halo(const struct lt_operand *operand, int index, int z_side, int t_side)
{
    const lattask_lattice *lattice = operand->field->lattice;
    const struct lt_tile tile = lt_tile_of(lattice, index);
    const struct lt_rectangle region = region_of(&tile, z_side, t_side, operand->reach);
    return is_read(operand, z_side, t_side) &&
           !in_place(lattice, index, lt_first_piece(lattice, in_lattice(&tile, region)));
}

struct lt_planes lt_interior_of(struct lt_planes planes, const struct lt_operand *operand, int tile)
{
    if (operand->reach == 0)
        return planes;
    const struct lt_tile whole = lt_tile_of(operand->field->lattice, tile);
    const bool leaves[3] = {needs_halo(operand, tile, 0, 1), false, needs_halo(operand, tile, 2, 1)};
    if (leaves[0])
        planes.z_begin = larger(planes.z_begin, operand->reach);
    if (leaves[2])
        planes.z_end = smaller(planes.z_end, whole.z_extent - operand->reach);
    for (int z_side = 0; z_side < 3; z_side++) { /* leaving a face leaves its corners too */
        if (leaves[z_side])
            continue;
        if (needs_halo(operand, tile, z_side, 0))
            planes.t_begin = larger(planes.t_begin, operand->reach);
        if (needs_halo(operand, tile, z_side, 2))
            planes.t_end = smaller(planes.t_end, whole.t_extent - operand->reach);
    }
    return planes;
}

static void fill(lattask_field *field, const struct lt_halving *halving, int index, int z_side, int t_side)
{
    struct lt_halo *halo = &field->tiles[index].halos[z_side][t_side];
    const struct lt_tile tile = lt_tile_of(field->lattice, index);
    const struct lt_gathering gathering = {
        field, field->lattice, index, halving, z_side != 1 ? LT_Z : LT_T, z_side + t_side - 2};
    halo->has_moved = lt_gather_planes(
        &gathering, in_lattice(&tile, region_of(&tile, z_side, t_side, halo->depth)), &halo->data);
    halo->halving = halving;
    halo->version = lt_ok() ? field->version : 0;
}

/* A task's data move only once it is ready, which a boundary's is after the interior. */
static void fetch_halos(lattask_field *field)
{
    const lattask_lattice *lattice = field->lattice;
    for (int index = lattice->first_tile; index < lattice->end_tile; index++) {
        for (int side = 0; side < 9; side++) {
            struct lt_halo *halo = &field->tiles[index].halos[side / 3][side % 3];
            if (halo->version == field->version && !halo->has_moved)
                lt_data_fetch(&lattice->runtime->tasks, &halo->data, lt_place_of(lattice, index).home);
            halo->has_moved = true;
        }
    }
}

static bool reaches(int begin, int end, int extent, int reach, int side)
{
    return side == 1 || (side == 0 ? begin < reach : end + reach > extent);
}

static bool run_reaches(struct lt_slice_run run, const struct lt_operand *operand, int index, int t_side)
{
    const struct lt_tile tile = lt_tile_of(operand->field->lattice, index);
    const int begin = run.t_begin - tile.t_origin, end = run.t_end - tile.t_origin;
    return end > 0 && begin < tile.t_extent && reaches(begin, end, tile.t_extent, operand->reach, t_side);
}

/* Every rank follows every tile's halos, to know what it must send. It cannot know which of them another rank
 * reads in place, so a halo's depth owes nothing to those that were wanted before the field changed. */
bool lt_halos_refresh(const struct lt_operand *operand, const struct lt_halving *halving,
                      struct lt_slice_run run)
{
    lattask_field *field = operand->field;
    const lattask_lattice *lattice = field->lattice;
    bool copied = false;
    for (int owner = 0; owner < lattice->tile_count; owner++) { /* so that one task makes all of its copies */
        for (int side = 0; side < 9; side++) {
            const int z_side = side / 3, t_side = side % 3, *grid = lattice->grid;
            const int index = (owner % grid[0] + grid[0] + 1 - z_side) % grid[0] +
                              (owner / grid[0] + grid[1] + 1 - t_side) % grid[1] * grid[0];
            struct lt_halo *halo = &field->tiles[index].halos[z_side][t_side];
            if (!needs_halo(operand, index, z_side, t_side) || !run_reaches(run, operand, index, t_side) ||
                (halo->version == field->version && halo->depth >= operand->reach &&
                 halo->halving == halving))
                continue;
            halo->depth = operand->reach;
            fill(field, halving, index, z_side, t_side);
            copied = true;
        }
    }
    if (copied && lattice->runtime->machine.follows_homes && !lattice->runtime->memory.spills &&
        starpu_memory_nodes_get_count() > 1)
        fetch_halos(field);
    return copied;
}

/* Tells whether the region has only half of each member. */
static bool bind_region(struct lt_step *step, struct lt_region *view, const struct lt_operand *operand,
                        int z_side, int t_side)
{
    lattask_field *field = operand->field;
    const struct lt_tile tile = lt_tile_of(field->lattice, step->place.tile);
    struct lt_rectangle region = region_of(&tile, z_side, t_side, operand->reach);
    const struct lt_piece first = lt_first_piece(field->lattice, in_lattice(&tile, region));
    if (in_place(field->lattice, step->place.tile, first)) {
        view->row = first.owner_row;
        view->shift = first.planes.z - region.z + (first.planes.t - region.t) * view->row;
        lt_step_bind(step, &view->base, &field->tiles[first.owner].data, operand->access, 0);
        return false;
    }
    struct lt_halo *halo = &field->tiles[step->place.tile].halos[z_side][t_side];
    region = region_of(&tile, z_side, t_side, halo->depth);
    view->row = region.z_extent;
    view->shift = -region.z - region.t * view->row;
    lt_step_bind(step, &view->base, &halo->data, LATTASK_READ, 0);
    return halo->halving != NULL;
}

/* With all but its regions filled in. */
static struct lattask_local *view_of(struct lt_step *step, const struct lt_operand *operand)
{
    struct lattask_local *local = (struct lattask_local *)(step->arguments + operand->offset);
    local->traits = operand->field->traits;
    lt_shape_view(&local->view, operand->field);
    local->view.by_vector = operand->field->tiles[step->place.tile].by_vector;
    return local;
}

void lt_view_bind(struct lt_step *step, const struct lt_operand *operand)
{
    const struct lt_planes planes = step->launch.planes;
    const struct lt_tile *tile = &step->launch.tile;
    struct lattask_local *local = view_of(step, operand);
    local->view.own.row = tile->z_extent;
    lt_step_bind(step, &local->view.own.base, &operand->field->tiles[step->place.tile].data, operand->access,
                 0);
    if (operand->declared->form != LT_STENCIL)
        return;
    struct lt_surroundings *around = &((struct lattask_stencil *)local)->around;
    for (int z_side = 0; z_side < 3; z_side++)
        for (int t_side = 0; t_side < 3; t_side++)
            if (is_read(operand, z_side, t_side) &&
                reaches(planes.z_begin, planes.z_end, tile->z_extent, operand->reach, z_side) &&
                reaches(planes.t_begin, planes.t_end, tile->t_extent, operand->reach, t_side))
                around->halved |= bind_region(step, &around->regions[z_side][t_side], operand, z_side, t_side)
                                  << (3 * z_side + t_side);
}

bool lt_margin_open(struct lt_margin *margin, lattask_field *field, int tile)
{
    const lattask_lattice *lattice = field->lattice;
    const struct lt_operand reader = {.field = field, .reach = margin->depth, .corners = true};
    if (!needs_halo(&reader, tile, margin->z_side, margin->t_side))
        return false;
    struct lt_tile *planes = &margin->planes;
    *planes = lt_tile_of(lattice, tile);
    const struct lt_rectangle region =
        in_lattice(planes, region_of(planes, margin->z_side, margin->t_side, margin->depth));
    planes->z_origin = (region.z + lattice->dims[LT_Z]) % lattice->dims[LT_Z];
    planes->t_origin = (region.t + lattice->dims[LT_T]) % lattice->dims[LT_T];
    planes->z_extent = region.z_extent;
    planes->t_extent = region.t_extent;

    struct lt_halo *halo = &field->tiles[tile].halos[margin->z_side][margin->t_side];
    halo->depth = margin->depth;
    halo->halving = NULL;
    lt_data_reserve(&lattice->runtime->tasks, &halo->data,
                    lt_plane_bytes(field) * (size_t)region.z_extent * (size_t)region.t_extent,
                    lt_place_of(lattice, tile).home, LT_KEEP_FOR_REUSE);
    return true;
}

/* What lies level with the margin, or ahead of it, with planes counted from the margin's origin. */
static void bind_beside_margin(struct lt_step *step, struct lt_region *view, const struct lt_operand *operand,
                               const struct lt_margin *margin, int z_ahead, int t_ahead)
{
    (void)bind_region(step, view, operand, margin->z_side + z_ahead, margin->t_side + t_ahead);
    view->shift -= margin->depth * ((margin->z_side == 0) + (margin->t_side == 0) * view->row);
}

void lt_margin_bind(struct lt_step *step, const struct lt_operand *operand, const struct lt_margin *margin)
{
    struct lattask_local *local = view_of(step, operand);
    if (operand->access & LATTASK_WRITE) {
        struct lt_halo *halo = &operand->field->tiles[step->place.tile].halos[margin->z_side][margin->t_side];
        local->view.own.row = margin->planes.z_extent;
        lt_step_bind(step, &local->view.own.base, &halo->data, LATTASK_WRITE, 0);
        return;
    }
    struct lt_surroundings *around = &((struct lattask_stencil *)local)->around;
    bind_beside_margin(step, &local->view.own, operand, margin, 0, 0);
    for (int z_ahead = 0; z_ahead < 2; z_ahead++)
        for (int t_ahead = 0; t_ahead < 2; t_ahead++)
            bind_beside_margin(step, &around->regions[1 + z_ahead][1 + t_ahead], operand, margin, z_ahead,
                               t_ahead);
}
