#include "runtime/operations/foreign.h"

#include "runtime/base/error.h"
#include "runtime/operations/gather.h"

#include <lattask/site/cuts.h>

#include <stdlib.h>

static struct lt_range overlap(int extent, int own_extent, int origin, int count)
{
    if (extent >= own_extent)
        return (struct lt_range){lt_cut(extent, own_extent, origin),
                                 lt_cut(extent, own_extent, origin + count)};
    return (struct lt_range){lt_piece_at(own_extent, extent, origin),
                             lt_piece_at(own_extent, extent, origin + count - 1) + 1};
}

static struct lt_rectangle planes_for(const lattask_lattice *lattice, const lattask_lattice *reader,
                                      int index)
{
    const struct lt_tile tile = lt_tile_of(reader, index);
    const struct lt_range z = overlap(lattice->dims[LT_Z], tile.dims[LT_Z], tile.z_origin, tile.z_extent),
                          t = overlap(lattice->dims[LT_T], tile.dims[LT_T], tile.t_origin, tile.t_extent);
    return (struct lt_rectangle){z.begin, t.begin, z.end - z.begin, t.end - t.begin};
}

static bool is_in_place(const lattask_lattice *lattice, const lattask_lattice *reader, int tile)
{
    const struct lt_piece first = lt_first_piece(lattice, planes_for(lattice, reader, tile));
    return first.is_whole && lt_rank_of(lattice, first.owner) == lt_rank_of(reader, tile);
}

struct lt_data *lt_foreign_gather(lattask_field *field, const lattask_lattice *reader)
{
    struct lt_data *copies = NULL;
    for (int tile = 0; tile < reader->tile_count; tile++) {
        if (is_in_place(field->lattice, reader, tile))
            continue;
        if (copies == NULL &&
            (copies = lt_allocate((size_t)reader->tile_count, sizeof *copies, "a task")) == NULL)
            break;
        (void)lt_gather_planes(&(struct lt_gathering){field, reader, .tile = tile},
                               planes_for(field->lattice, reader, tile), &copies[tile]);
    }
    return copies;
}

void lt_foreign_discard(struct lt_data *copies, const lattask_lattice *reader)
{
    for (int tile = 0; copies != NULL && tile < reader->tile_count; tile++)
        lt_data_discard(&reader->runtime->tasks, &copies[tile]);
    free(copies);
}

void lt_foreign_bind(struct lt_step *step, const struct lt_operand *operand, const lattask_lattice *reader,
                     struct lt_data *copies)
{
    lattask_field *field = operand->field;
    const int tile = step->place.tile;
    const struct lt_rectangle planes = planes_for(field->lattice, reader, tile);
    const struct lt_piece first = lt_first_piece(field->lattice, planes);
    const bool in_place = is_in_place(field->lattice, reader, tile);
    struct lt_view *view = &((struct lattask_local *)(step->arguments + operand->offset))->view;
    lt_shape_view(view, field);
    view->own.row = in_place ? first.owner_row : planes.z_extent;
    view->own.shift = (in_place ? first.planes.z + first.planes.t * first.owner_row : 0) - planes.z -
                      planes.t * view->own.row;
    lt_step_bind(step, &view->own.base, in_place ? &field->tiles[first.owner].data : &copies[tile],
                 LATTASK_READ, 0);
}
