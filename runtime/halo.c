#include "runtime/halo.h"

#include "runtime/error.h"
#include "runtime/field.h"
#include "runtime/task.h"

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

static void copy_piece(lattask_field *field, struct piece piece, struct lt_halo *halo, int halo_row,
                       int first_plane)
{
    const size_t plane_bytes = lt_plane_bytes(field);
    struct lt_step *step = lt_copy_step_new("halo", lt_place_of(field->lattice, piece.owner),
                                            (struct lt_copy){
                                                .to_pitch = plane_bytes * (size_t)halo_row,
                                                .from_pitch = plane_bytes * (size_t)piece.owner_row,
                                                .bytes = plane_bytes * (size_t)piece.planes.z_extent,
                                                .rows = piece.planes.t_extent,
                                            });
    if (step == NULL)
        return;
    struct lt_copy *copy = (struct lt_copy *)step->arguments;
    const int source_plane = piece.planes.z + piece.planes.t * piece.owner_row;
    lt_step_bind(step, &copy->to, &halo->data, first_plane == 0 ? LT_WRITE : LT_UPDATE,
                 plane_bytes * (size_t)first_plane);
    lt_step_bind(step, &copy->from, &field->tiles[piece.owner].data, LT_READ,
                 plane_bytes * (size_t)source_plane);
    lt_tasks_add(field->lattice->runtime, step);
}

static void fill(lattask_field *field, const struct lt_tile *tile, struct rectangle region,
                 struct lt_halo *halo, int home)
{
    lt_data_reserve(field->lattice->runtime, &halo->data,
                    lt_plane_bytes(field) * (size_t)region.z_extent * (size_t)region.t_extent, home,
                    LT_KEEP_FOR_REUSE);
    struct piece piece = {0};
    for (int t = 0; t < region.t_extent; t += piece.planes.t_extent) {
        for (int z = 0; z < region.z_extent; z += piece.planes.z_extent) {
            const struct rectangle rest = {region.z + z, region.t + t, region.z_extent - z,
                                           region.t_extent - t};
            piece = first_piece(field->lattice, tile, rest);
            copy_piece(field, piece, halo, region.z_extent, z + t * region.z_extent);
        }
    }
    halo->version = lt_ok() ? field->version : 0;
}

bool lt_halos_refresh(const struct lt_operand *operand)
{
    lattask_field *field = operand->field;
    const lattask_lattice *lattice = field->lattice;
    bool copied = false;
    for (int index = 0; index < lattice->tile_count; index++) {
        const struct lt_tile tile = lt_tile_of(lattice, index);
        for (int side = 0; side < 9; side++) {
            const int z_side = side / 3, t_side = side % 3;
            struct lt_halo *halo = &field->tiles[index].halos[z_side][t_side];
            if (!needs_halo(operand, index, z_side, t_side) ||
                (halo->version == field->version && halo->depth >= operand->reach))
                continue;
            halo->depth = larger(halo->depth, operand->reach);
            fill(field, &tile, region_of(&tile, z_side, t_side, halo->depth), halo,
                 lt_place_of(lattice, index).home);
            copied = true;
        }
    }
    return copied;
}

static void bind_region(struct lt_step *step, struct lt_operand *operand, int z_side, int t_side)
{
    lattask_field *field = operand->field;
    const struct lt_tile *tile = &step->launch.tile;
    struct lt_region *view = &operand->view.regions[z_side][t_side];
    struct rectangle region = region_of(tile, z_side, t_side, operand->reach);
    const struct piece first = first_piece(field->lattice, tile, region);
    if (in_place(field->lattice, step->place.tile, region, first)) {
        view->row = first.owner_row;
        view->shift = first.planes.z - region.z + (first.planes.t - region.t) * view->row;
        lt_step_bind(step, &view->base, &field->tiles[first.owner].data, operand->access, 0);
    } else {
        struct lt_halo *halo = &field->tiles[step->place.tile].halos[z_side][t_side];
        region = region_of(tile, z_side, t_side, halo->depth);
        view->row = region.z_extent;
        view->shift = -region.z - region.t * view->row;
        lt_step_bind(step, &view->base, &halo->data, LT_READ, 0);
    }
}

static bool reaches(int begin, int end, int extent, int reach, int side)
{
    return side == 1 || (side == 0 ? begin < reach : end + reach > extent);
}

void lt_view_bind(struct lt_step *step, struct lt_operand *operand)
{
    const struct lt_planes planes = step->launch.planes;
    const struct lt_tile *tile = &step->launch.tile;
    operand->view.rows = lt_site_rows(operand->field);
    operand->view.parities = lt_parity_count(operand->field->shape.parity);
    operand->view.bits = lt_bits(operand->field->shape.precision);
    for (int z_side = 0; z_side < 3; z_side++)
        for (int t_side = 0; t_side < 3; t_side++)
            if (is_read(operand, z_side, t_side) &&
                reaches(planes.z_begin, planes.z_end, tile->z_extent, operand->reach, z_side) &&
                reaches(planes.t_begin, planes.t_end, tile->t_extent, operand->reach, t_side))
                bind_region(step, operand, z_side, t_side);
}
