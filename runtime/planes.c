#include "runtime/planes.h"

#include "runtime/error.h"
#include "runtime/field.h"

#include <starpu.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct tour {
    const lattask_field *field;
    enum lt_access access;
    lt_plane_visitor *visitor;
    void *context;
    char **tiles;    /* the tiles' memory on the host */
    double *buffers; /* a plane for each worker */
    size_t plane_values;
    atomic_size_t next_buffer;
    atomic_int next_plane;
};

/* Moves one site between the host's order and the tile's, in which its reals are a block apart. */
static void move_site(const struct tour *tour, double *values, char *plane, size_t first)
{
    const size_t reals = (size_t)lt_site_reals(tour->field);
    double *doubles = (double *)plane;
    float *floats = (float *)plane;
    const bool single = tour->field->shape.precision == LATTASK_SINGLE;
    for (size_t k = 0, at = first; k < reals; k++, at += LT_BLOCK) {
        if (tour->access == LT_READ)
            values[k] = single ? (double)floats[at] : doubles[at];
        else if (single)
            floats[at] = (float)values[k];
        else
            doubles[at] = values[k];
    }
}

static void move_plane(const struct tour *tour, int z, int t, double *values)
{
    const lattask_field *field = tour->field;
    const int index = lt_tile_at(field->lattice, z, t);
    const struct lt_tile tile = lt_tile_of(field->lattice, index);
    const int number = z - tile.z_origin + (t - tile.t_origin) * tile.z_extent;
    char *plane = tour->tiles[index] + lt_plane_bytes(field) * (size_t)number;
    const size_t reals = (size_t)lt_site_reals(field);
    if (tour->access == LT_WRITE && tile.plane_sites % LT_BLOCK != 0)
        memset(plane, 0, lt_plane_bytes(field)); /* stray bits in the padding could be slow denormals */

    for (int y = 0; y < tile.dims[LT_Y]; y++) {
        for (int x = 0; x < tile.dims[LT_X]; x++, values += reals) {
            const int parity = (x + y + z + t) % 2, site = (y * tile.dims[LT_X] + x) / 2;
            const int block =
                (field->shape.parity == LATTASK_BOTH ? parity * tile.blocks : 0) + site / LT_BLOCK;
            if (field->shape.parity & (parity ? LATTASK_ODD : LATTASK_EVEN))
                move_site(tour, values, plane, (size_t)block * reals * LT_BLOCK + (size_t)site % LT_BLOCK);
            else
                memset(values, 0, reals * sizeof *values);
        }
    }
}

static void visit_planes(void *argument)
{
    struct tour *tour = argument;
    const int *dims = tour->field->lattice->dims;
    double *values = tour->buffers + tour->plane_values * tour->next_buffer++;
    for (int plane = tour->next_plane++; plane < dims[LT_Z] * dims[LT_T]; plane = tour->next_plane++) {
        if (tour->access == LT_WRITE)
            tour->visitor(tour->context, plane, values);
        move_plane(tour, plane % dims[LT_Z], plane / dims[LT_Z], values);
        if (tour->access == LT_READ)
            tour->visitor(tour->context, plane, values);
    }
}

size_t lt_plane_values(const lattask_field *field)
{
    return (size_t)field->lattice->dims[LT_X] * (size_t)field->lattice->dims[LT_Y] *
           (size_t)lt_site_reals(field);
}

static void visit(lattask_field *field, enum lt_access access, lt_plane_visitor *visitor, void *context)
{
    const lattask_lattice *lattice = field->lattice;
    const struct lt_machine *machine = &lattice->runtime->machine;
    const size_t workers = machine->cpu_workers > 0 ? (size_t)machine->cpu_workers : 1;
    struct tour tour = {.field = field, .access = access, .visitor = visitor, .context = context};
    tour.plane_values = lt_plane_values(field);
    tour.buffers = lt_allocate(workers * tour.plane_values, sizeof(double), "planes of a field");
    tour.tiles = lt_allocate((size_t)lattice->tile_count, sizeof(char *), "a list of tiles");
    for (int tile = 0; tour.tiles != NULL && tile < lattice->tile_count; tile++)
        tour.tiles[tile] = lt_data_acquire(lattice->runtime, &field->tiles[tile].data, access);

    if (lt_ok() && machine->cpu_workers > 0)
        starpu_execute_on_each_worker_ex(visit_planes, &tour, STARPU_CPU, "visit_planes");
    else if (lt_ok() && tour.tiles != NULL && tour.buffers != NULL)
        visit_planes(&tour);

    for (int tile = 0; tour.tiles != NULL && tile < lattice->tile_count && tour.tiles[tile] != NULL; tile++)
        lt_data_release(&field->tiles[tile].data);
    free(tour.tiles);
    free(tour.buffers);
}

void lt_planes_write(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    if (!lt_ok())
        return;
    visit(field, LT_WRITE, visitor, context);
    field->version++;
    if (lt_ok())
        lt_checks_clear(&field->checks);
}

void lt_planes_read(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    if (!lt_ok())
        return;
    lt_checks_run(&field->checks);
    visit(field, LT_READ, visitor, context);
}
