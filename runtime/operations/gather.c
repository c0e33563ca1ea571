#include "runtime/operations/gather.h"

#include "runtime/base/error.h"

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

struct lt_piece lt_first_piece(const lattask_lattice *lattice, struct lt_rectangle planes)
{
    const int z = (planes.z + lattice->dims[LT_Z]) % lattice->dims[LT_Z];
    const int t = (planes.t + lattice->dims[LT_T]) % lattice->dims[LT_T];
    const int index = lt_tile_at(lattice, z, t);
    const struct lt_tile owner = lt_tile_of(lattice, index);
    const struct lt_rectangle own = {z - owner.z_origin, t - owner.t_origin,
                                     smaller(planes.z_extent, owner.z_origin + owner.z_extent - z),
                                     smaller(planes.t_extent, owner.t_origin + owner.t_extent - t)};
    return (struct lt_piece){index, own, owner.z_extent,
                             own.z_extent == planes.z_extent && own.t_extent == planes.t_extent};
}

/* Planes of one buffer, whose rows are so many planes long. */
struct window {
    struct lt_data *data;
    int first_plane, row;
};

static size_t plane_bytes_of(const struct lt_gathering *gathering)
{
    return lt_plane_bytes(gathering->field) / (gathering->halving != NULL ? 2 : 1);
}

void lt_shape_view(struct lt_view *view, const lattask_field *field)
{
    view->rows = lt_site_rows(field);
    view->parities = lt_parity_count(field->shape.parity);
    view->bits = lt_bits(field->shape.precision);
    view->is_odd = field->shape.parity == LATTASK_ODD;
}

static void halve_piece(const struct lt_gathering *gathering, struct lt_piece piece, struct window to)
{
    lattask_field *field = gathering->field;
    const lattask_lattice *lattice = field->lattice;
    const struct lattask_codelet *codelet = gathering->halving->codelet;
    const struct lt_rectangle planes = piece.planes;
    const struct lt_halve given = {.halo.access = LATTASK_WRITE,
                                   .mu = gathering->mu,
                                   .step = gathering->step,
                                   .variant = gathering->halving->variant};
    struct lt_step *step = lt_step_new("halo", lt_place_of(lattice, piece.owner), &given, sizeof given);
    if (step == NULL)
        return;
    codelet->clear_padding(step->arguments);
    step->precision = (int)field->shape.precision;
    step->on_cpu = codelet->kernels[lattice->runtime->machine.simd][step->precision];
    step->on_gpu = codelet->kernels[LT_CUDA][step->precision];
    step->is_urgent = true;
    step->bytes = 3.0 * (double)plane_bytes_of(gathering) * planes.z_extent * planes.t_extent;
    step->launch.tile = lt_tile_of(lattice, piece.owner);
    step->launch.planes =
        (struct lt_planes){planes.z, planes.z + planes.z_extent, planes.t, planes.t + planes.t_extent};
    step->launch.first_parity = field->shape.parity == LATTASK_ODD;
    step->launch.parities = lt_parity_count(field->shape.parity);
    step->launch.parts = field->shape.batch;

    struct lt_halve *halve = (struct lt_halve *)step->arguments;
    struct lt_region *from = &halve->field.view.own, *into = &halve->halo.view.own;
    lt_shape_view(&halve->field.view, field);
    lt_shape_view(&halve->halo.view, field);
    halve->halo.view.rows /= 2;
    from->row = piece.owner_row;
    into->row = to.row;
    into->shift = to.first_plane - planes.z - planes.t * to.row;
    lt_step_bind(step, &into->base, to.data, to.first_plane == 0 ? LATTASK_WRITE : LATTASK_UPDATE, 0);
    lt_step_bind(step, &from->base, &field->tiles[piece.owner].data, LATTASK_READ, 0);
    lt_tasks_add(&lattice->runtime->tasks, step);
}

/* The first piece that a buffer gets need not keep what it had. */
static void copy_piece(const struct lt_gathering *gathering, struct lt_place place,
                       struct lt_rectangle planes, struct window to, struct window from)
{
    const lattask_field *field = gathering->field;
    const size_t plane_bytes = plane_bytes_of(gathering);
    struct lt_step *step = lt_copy_step_new("halo", place,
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

static void take_piece(const struct lt_gathering *gathering, struct lt_piece piece, struct window to)
{
    const struct window owned = {&gathering->field->tiles[piece.owner].data,
                                 piece.planes.z + piece.planes.t * piece.owner_row, piece.owner_row};
    if (gathering->halving != NULL)
        halve_piece(gathering, piece, to);
    else
        copy_piece(gathering, lt_place_of(gathering->field->lattice, piece.owner), piece.planes, to, owned);
}

static void reserve(const struct lt_gathering *gathering, struct lt_data *data, struct lt_rectangle planes,
                    struct lt_place place)
{
    lt_data_reserve(&gathering->reader->runtime->tasks, data,
                    plane_bytes_of(gathering) * (size_t)planes.z_extent * (size_t)planes.t_extent, place.home,
                    LT_KEEP_FOR_REUSE);
}

/* Between ranks a piece travels as a parcel, which is the buffer itself where it is all of that. */
static void move_piece(const struct lt_gathering *gathering, struct lt_piece piece, struct window to,
                       bool is_all)
{
    const lattask_lattice *lattice = gathering->field->lattice, *reader = gathering->reader;
    struct lt_ranks *ranks = &lattice->runtime->ranks;
    const int tile = gathering->tile;
    const bool has_planes = lt_is_local(lattice, piece.owner), has_buffer = lt_is_local(reader, tile);
    struct lt_data parcel = {0};
    const struct window packed = {&parcel, 0, piece.planes.z_extent};
    if (has_planes && has_buffer) {
        take_piece(gathering, piece, to);
    } else if (has_planes) {
        reserve(gathering, &parcel, piece.planes, lt_place_of(lattice, piece.owner));
        take_piece(gathering, piece, packed);
        lt_send(ranks, &parcel, lt_rank_of(reader, tile));
    } else if (has_buffer && is_all) {
        lt_receive(ranks, to.data, lt_rank_of(lattice, piece.owner));
    } else if (has_buffer) {
        reserve(gathering, &parcel, piece.planes, lt_place_of(reader, tile));
        lt_receive(ranks, &parcel, lt_rank_of(lattice, piece.owner));
        copy_piece(gathering, lt_place_of(reader, tile), piece.planes, to, packed);
    }
    lt_data_discard(&lattice->runtime->tasks, &parcel);
}

bool lt_gather_planes(const struct lt_gathering *gathering, struct lt_rectangle planes, struct lt_data *into)
{
    const lattask_lattice *lattice = gathering->field->lattice;
    if (lt_is_local(gathering->reader, gathering->tile))
        reserve(gathering, into, planes, lt_place_of(gathering->reader, gathering->tile));
    struct lt_piece piece = {0};
    bool is_near = true;
    for (int t = 0; t < planes.t_extent; t += piece.planes.t_extent) {
        for (int z = 0; z < planes.z_extent; z += piece.planes.z_extent) {
            piece = lt_first_piece(lattice, (struct lt_rectangle){planes.z + z, planes.t + t,
                                                                  planes.z_extent - z, planes.t_extent - t});
            is_near =
                is_near && lt_homes_share_memory(gathering->reader, gathering->tile, lattice, piece.owner);
            move_piece(gathering, piece, (struct window){into, z + t * planes.z_extent, planes.z_extent},
                       piece.is_whole && z == 0 && t == 0);
        }
    }
    return is_near;
}
