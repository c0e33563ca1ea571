#include "runtime/lattice/halo.h"

#include "runtime/base/error.h"
#include "runtime/lattice/field.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

/* Planes, counted from a tile's origin. */
struct rectangle {
    int z, t;
    int z_extent, t_extent;
};

/* The rectangle that starts where another does, and ends where that or the tile that holds its start ends. */
struct piece {
    int owner;
    struct rectangle planes; /* counted from the owner's origin */
    int owner_row;
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* A side is 0 behind the tile, 1 level with it, 2 ahead. */
static struct rectangle region_of(const struct lt_tile *tile, int z_side, int t_side, int depth)
{
    const int z_starts[] = {-depth, 0, tile->z_extent}, t_starts[] = {-depth, 0, tile->t_extent};
    return (struct rectangle){z_starts[z_side], t_starts[t_side], z_side == 1 ? tile->z_extent : depth,
                              t_side == 1 ? tile->t_extent : depth};
}

static struct piece first_piece(const lattask_lattice *lattice, const struct lt_tile *tile,
                                struct rectangle planes)
{
    const int z = (tile->z_origin + planes.z + tile->dims[LT_Z]) % tile->dims[LT_Z];
    const int t = (tile->t_origin + planes.t + tile->dims[LT_T]) % tile->dims[LT_T];
    const int index = lt_tile_at(lattice, z, t);
    const struct lt_tile owner = lt_tile_of(lattice, index);
    return (struct piece){
        .owner = index,
        .planes = {z - owner.z_origin, t - owner.t_origin,
                   smaller(planes.z_extent, owner.z_origin + owner.z_extent - z),
                   smaller(planes.t_extent, owner.t_origin + owner.t_extent - t)},
        .owner_row = owner.z_extent,
    };
}

static bool is_read(const struct lt_operand *operand, int z_side, int t_side)
{
    const int steps_aside = (z_side != 1) + (t_side != 1);
    return steps_aside == 0 || (operand->reach > 0 && (steps_aside == 1 || operand->corners));
}

static bool in_place(const lattask_lattice *lattice, int tile, struct rectangle region, struct piece first)
{
    return first.planes.z_extent == region.z_extent && first.planes.t_extent == region.t_extent &&
           lt_tiles_share_memory(lattice, tile, first.owner);
}

static bool needs_halo(const struct lt_operand *operand, int index, int z_side, int t_side)
{
    const lattask_lattice *lattice = operand->field->lattice;
    const struct lt_tile tile = lt_tile_of(lattice, index);
    const struct rectangle region = region_of(&tile, z_side, t_side, operand->reach);
    return is_read(operand, z_side, t_side) &&
           !in_place(lattice, index, region, first_piece(lattice, &tile, region));
}

struct lt_planes lt_interior_of(struct lt_planes planes, const struct lt_operand *operand, int tile)
{
    if (operand->reach == 0)
        return planes;
    const struct lt_tile whole = lt_tile_of(operand->field->lattice, tile);
    if (needs_halo(operand, tile, 0, 1))
        planes.z_begin = larger(planes.z_begin, operand->reach);
    if (needs_halo(operand, tile, 2, 1))
        planes.z_end = smaller(planes.z_end, whole.z_extent - operand->reach);
    for (int z_side = 0; z_side < 3; z_side++) { /* leaving a face in t leaves its corners too */
        if (needs_halo(operand, tile, z_side, 0))
            planes.t_begin = larger(planes.t_begin, operand->reach);
        if (needs_halo(operand, tile, z_side, 2))
            planes.t_end = smaller(planes.t_end, whole.t_extent - operand->reach);
    }
    return planes;
}

/* Planes of one buffer, whose rows are so many planes long. */
struct window {
    struct lt_data *data;
    int first_plane, row;
};

/* One halo, while it is filled. */
struct filling {
    lattask_field *field;
    const struct lt_halving *halving;
    int tile, z_side, t_side;
};

static size_t plane_bytes_of(const struct filling *filling)
{
    return lt_plane_bytes(filling->field) / (filling->halving != NULL ? 2 : 1);
}

static void shape_view(struct lt_view *view, const lattask_field *field)
{
    view->rows = lt_site_rows(field);
    view->parities = lt_parity_count(field->shape.parity);
    view->bits = lt_bits(field->shape.precision);
    view->is_odd = field->shape.parity == LATTASK_ODD;
}

static void halve_piece(const struct filling *filling, struct piece piece, struct window to)
{
    lattask_field *field = filling->field;
    const lattask_lattice *lattice = field->lattice;
    const struct lattask_codelet *codelet = filling->halving->codelet;
    const struct rectangle planes = piece.planes;
    const struct lt_halve given = {.halo.access = LATTASK_WRITE,
                                   .mu = filling->z_side != 1 ? LT_Z : LT_T,
                                   .step = filling->z_side + filling->t_side - 2,
                                   .variant = filling->halving->variant};
    struct lt_step *step = lt_step_new("halo", lt_place_of(lattice, piece.owner), &given, sizeof given);
    if (step == NULL)
        return;
    codelet->clear_padding(step->arguments);
    step->precision = (int)field->shape.precision;
    step->on_cpu = codelet->kernels[lattice->runtime->machine.simd][step->precision];
    step->on_gpu = codelet->kernels[LT_CUDA][step->precision];
    step->is_urgent = true;
    step->bytes = 3.0 * (double)plane_bytes_of(filling) * planes.z_extent * planes.t_extent;
    step->launch.tile = lt_tile_of(lattice, piece.owner);
    step->launch.planes =
        (struct lt_planes){planes.z, planes.z + planes.z_extent, planes.t, planes.t + planes.t_extent};
    step->launch.first_parity = field->shape.parity == LATTASK_ODD;
    step->launch.parities = lt_parity_count(field->shape.parity);
    step->launch.parts = field->shape.batch;

    struct lt_halve *halve = (struct lt_halve *)step->arguments;
    struct lt_region *from = &halve->field.view.own, *into = &halve->halo.view.own;
    shape_view(&halve->field.view, field);
    shape_view(&halve->halo.view, field);
    halve->halo.view.rows /= 2;
    from->row = piece.owner_row;
    into->row = to.row;
    into->shift = to.first_plane - planes.z - planes.t * to.row;
    lt_step_bind(step, &into->base, to.data, to.first_plane == 0 ? LATTASK_WRITE : LATTASK_UPDATE, 0);
    lt_step_bind(step, &from->base, &field->tiles[piece.owner].data, LATTASK_READ, 0);
    lt_tasks_add(&lattice->runtime->tasks, step);
}

/* The first piece that a buffer gets need not keep what it had. */
static void copy_piece(const struct filling *filling, int tile, struct rectangle planes, struct window to,
                       struct window from)
{
    const lattask_field *field = filling->field;
    const size_t plane_bytes = plane_bytes_of(filling);
    struct lt_step *step = lt_copy_step_new("halo", lt_place_of(field->lattice, tile),
                                            (struct lt_copy){
                                                .to_pitch = plane_bytes * (size_t)to.row,
                                                .from_pitch = plane_bytes * (size_t)from.row,
                                                .bytes = plane_bytes * (size_t)planes.z_extent,
                                                .rows = planes.t_extent,
                                            });
    if (step == NULL)
        return;
    struct lt_copy *copy = (struct lt_copy *)step->arguments;
    step->is_urgent = true;
    lt_step_bind(step, &copy->to, to.data, to.first_plane == 0 ? LATTASK_WRITE : LATTASK_UPDATE,
                 plane_bytes * (size_t)to.first_plane);
    lt_step_bind(step, &copy->from, from.data, LATTASK_READ, plane_bytes * (size_t)from.first_plane);
    lt_tasks_add(&field->lattice->runtime->tasks, step);
}

static void take_piece(const struct filling *filling, struct piece piece, struct window to)
{
    const struct window owned = {&filling->field->tiles[piece.owner].data,
                                 piece.planes.z + piece.planes.t * piece.owner_row, piece.owner_row};
    if (filling->halving != NULL)
        halve_piece(filling, piece, to);
    else
        copy_piece(filling, piece.owner, piece.planes, to, owned);
}

static void reserve(const struct filling *filling, struct lt_data *data, struct rectangle planes, int tile)
{
    const lattask_lattice *lattice = filling->field->lattice;
    lt_data_reserve(&lattice->runtime->tasks, data,
                    plane_bytes_of(filling) * (size_t)planes.z_extent * (size_t)planes.t_extent,
                    lt_place_of(lattice, tile).home, LT_KEEP_FOR_REUSE);
}

/* Between ranks a piece travels as a parcel, which is the halo itself where it is all of that. */
static void move_piece(const struct filling *filling, struct piece piece, struct window halo, bool is_whole)
{
    const lattask_lattice *lattice = filling->field->lattice;
    const int tile = filling->tile;
    const bool has_planes = lt_is_local(lattice, piece.owner), has_halo = lt_is_local(lattice, tile);
    struct lt_data parcel = {0};
    const struct window packed = {&parcel, 0, piece.planes.z_extent};
    if (has_planes && has_halo) {
        take_piece(filling, piece, halo);
    } else if (has_planes) {
        reserve(filling, &parcel, piece.planes, piece.owner);
        take_piece(filling, piece, packed);
        lt_send(&lattice->runtime->ranks, &parcel, lt_rank_of(lattice, tile));
    } else if (has_halo && is_whole) {
        lt_receive(&lattice->runtime->ranks, halo.data, lt_rank_of(lattice, piece.owner));
    } else if (has_halo) {
        reserve(filling, &parcel, piece.planes, tile);
        lt_receive(&lattice->runtime->ranks, &parcel, lt_rank_of(lattice, piece.owner));
        copy_piece(filling, tile, piece.planes, halo, packed);
    }
    lt_data_discard(&lattice->runtime->tasks, &parcel);
}

static void fill(const struct filling *filling, struct lt_halo *halo)
{
    const lattask_lattice *lattice = filling->field->lattice;
    const struct lt_tile tile = lt_tile_of(lattice, filling->tile);
    const struct rectangle region = region_of(&tile, filling->z_side, filling->t_side, halo->depth);
    if (lt_is_local(lattice, filling->tile))
        reserve(filling, &halo->data, region, filling->tile);
    struct piece piece = {0};
    halo->has_moved = true;
    for (int t = 0; t < region.t_extent; t += piece.planes.t_extent) {
        for (int z = 0; z < region.z_extent; z += piece.planes.z_extent) {
            const struct rectangle rest = {region.z + z, region.t + t, region.z_extent - z,
                                           region.t_extent - t};
            piece = first_piece(lattice, &tile, rest);
            halo->has_moved &= lt_homes_share_memory(lattice, filling->tile, piece.owner);
            move_piece(filling, piece, (struct window){&halo->data, z + t * region.z_extent, region.z_extent},
                       piece.planes.z_extent == region.z_extent && piece.planes.t_extent == region.t_extent);
        }
    }
    halo->halving = filling->halving;
    halo->version = lt_ok() ? filling->field->version : 0;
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

/* Every rank follows every tile's halos, to know what it must send. It cannot know which of them another rank
 * reads in place, so a halo's depth owes nothing to those that were wanted before the field changed. */
bool lt_halos_refresh(const struct lt_operand *operand, const struct lt_halving *halving)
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
            if (!needs_halo(operand, index, z_side, t_side) ||
                (halo->version == field->version && halo->depth >= operand->reach &&
                 halo->halving == halving))
                continue;
            halo->depth = operand->reach;
            fill(&(struct filling){field, halving, index, z_side, t_side}, halo);
            copied = true;
        }
    }
    if (copied && lattice->runtime->machine.follows_homes && !lattice->runtime->memory.spills &&
        starpu_memory_nodes_get_count() > 1)
        fetch_halos(field);
    return copied;
}

static void bind_region(struct lt_step *step, struct lt_surroundings *around,
                        const struct lt_operand *operand, int z_side, int t_side)
{
    lattask_field *field = operand->field;
    const struct lt_tile *tile = &step->launch.tile;
    struct lt_region *view = &around->regions[z_side][t_side];
    struct rectangle region = region_of(tile, z_side, t_side, operand->reach);
    const struct piece first = first_piece(field->lattice, tile, region);
    if (in_place(field->lattice, step->place.tile, region, first)) {
        view->row = first.owner_row;
        view->shift = first.planes.z - region.z + (first.planes.t - region.t) * view->row;
        lt_step_bind(step, &view->base, &field->tiles[first.owner].data, operand->access, 0);
    } else {
        struct lt_halo *halo = &field->tiles[step->place.tile].halos[z_side][t_side];
        region = region_of(tile, z_side, t_side, halo->depth);
        around->halved |= (halo->halving != NULL) << (3 * z_side + t_side);
        view->row = region.z_extent;
        view->shift = -region.z - region.t * view->row;
        lt_step_bind(step, &view->base, &halo->data, LATTASK_READ, 0);
    }
}

static bool reaches(int begin, int end, int extent, int reach, int side)
{
    return side == 1 || (side == 0 ? begin < reach : end + reach > extent);
}

void lt_view_bind(struct lt_step *step, const struct lt_operand *operand)
{
    const struct lt_planes planes = step->launch.planes;
    const struct lt_tile *tile = &step->launch.tile;
    struct lt_field_tile *own = &operand->field->tiles[step->place.tile];
    struct lattask_local *local = (struct lattask_local *)(step->arguments + operand->offset);
    local->traits = operand->field->traits;
    shape_view(&local->view, operand->field);
    local->view.by_vector = own->by_vector;
    local->view.own.row = tile->z_extent;
    lt_step_bind(step, &local->view.own.base, &own->data, operand->access, 0);
    if (operand->declared->form != LT_STENCIL)
        return;
    for (int z_side = 0; z_side < 3; z_side++)
        for (int t_side = 0; t_side < 3; t_side++)
            if (is_read(operand, z_side, t_side) &&
                reaches(planes.z_begin, planes.z_end, tile->z_extent, operand->reach, z_side) &&
                reaches(planes.t_begin, planes.t_end, tile->t_extent, operand->reach, t_side))
                bind_region(step, &((struct lattask_stencil *)local)->around, operand, z_side, t_side);
}
