#include "runtime/planes.h"

#include "runtime/error.h"
#include "runtime/field.h"
#include "runtime/gpu.h"

#include <starpu.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A tile that lives on a GPU stays there, and its planes pass through a small buffer of each worker. Pinning
 * host memory for a whole field would take longer than reading its file. */
struct loan {
    const lattask_field *field;
    enum lt_access access;
    lt_plane_borrower *borrower;
    void *context;
    bool on_gpus;
    char **tiles;
    atomic_int next_plane;
    const char *_Atomic failure;
};

static unsigned node_of(const struct loan *loan, int tile)
{
    const int home = lt_place_of(loan->field->lattice, tile).home;
    return loan->on_gpus ? starpu_worker_get_memory_node((unsigned)home) : STARPU_MAIN_RAM;
}

static void lend_plane(struct loan *loan, int plane, char *buffer)
{
    const lattask_lattice *lattice = loan->field->lattice;
    const int z = plane % lattice->dims[LT_Z], t = plane / lattice->dims[LT_Z];
    const int index = lt_tile_at(lattice, z, t), home = lt_place_of(lattice, index).home;
    const struct lt_tile tile = lt_tile_of(lattice, index);
    const size_t bytes = lt_plane_bytes(loan->field);
    char *memory =
        loan->tiles[index] + bytes * (size_t)(z - tile.z_origin + (t - tile.t_origin) * tile.z_extent);

    const char *failure = NULL;
    if (loan->on_gpus && loan->access == LT_READ)
        failure = lt_gpu_transfer(home, buffer, memory, bytes);
    if (failure == NULL)
        loan->borrower(loan->context, plane, loan->on_gpus ? buffer : memory);
    if (loan->on_gpus && loan->access == LT_WRITE)
        failure = lt_gpu_transfer(home, memory, buffer, bytes);
    if (failure != NULL)
        loan->failure = failure;
}

static void lend_planes(void *argument)
{
    struct loan *loan = argument;
    const int *dims = loan->field->lattice->dims;
    const size_t bytes = lt_plane_bytes(loan->field);
    const uintptr_t buffer = loan->on_gpus ? starpu_malloc_on_node(STARPU_MAIN_RAM, bytes) : 0;
    if (loan->on_gpus && buffer == 0)
        return;
    for (int plane = loan->next_plane++; plane < dims[LT_Z] * dims[LT_T] && loan->failure == NULL;
         plane = loan->next_plane++)
        lend_plane(loan, plane, (char *)buffer); // NOLINT(performance-no-int-to-ptr)
    if (loan->on_gpus)
        starpu_free_on_node(STARPU_MAIN_RAM, buffer, bytes);
}

void lt_planes_lend(lattask_field *field, enum lt_access access, lt_plane_borrower *borrower, void *context)
{
    if (!lt_ok())
        return;
    const lattask_lattice *lattice = field->lattice;
    lattask_runtime *runtime = lattice->runtime;
    if (access == LT_READ)
        lt_checks_run(&field->checks);
    struct loan loan = {field,
                        access,
                        borrower,
                        context,
                        .on_gpus = runtime->machine.gpus > 0,
                        .tiles = lt_allocate((size_t)lattice->tile_count, sizeof(char *), "a list of tiles")};
    if (loan.tiles == NULL)
        return;
    for (int tile = 0; tile < lattice->tile_count; tile++)
        loan.tiles[tile] = lt_data_acquire(runtime, &field->tiles[tile].data, node_of(&loan, tile), access);

    if (lt_ok() && runtime->machine.cpu_workers > 0)
        starpu_execute_on_each_worker_ex(lend_planes, &loan, STARPU_CPU, "visit_planes");
    else if (lt_ok())
        lend_planes(&loan);
    if (loan.failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot copy a field between the host and a GPU: %s", loan.failure);
    else if (lt_ok() && loan.next_plane == 0)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory: a plane of a field needs %zu bytes",
                lt_plane_bytes(field));

    for (int tile = 0; tile < lattice->tile_count && loan.tiles[tile] != NULL; tile++)
        lt_data_release(&field->tiles[tile].data, node_of(&loan, tile));
    free(loan.tiles);
    if (access == LT_WRITE)
        lt_field_mark_written(field);
    if (access == LT_WRITE && lt_ok())
        lt_checks_clear(&field->checks);
}

struct tour {
    const lattask_field *field;
    enum lt_access access;
    lt_plane_visitor *visitor;
    void *context;
    double *buffers; /* a plane for each worker */
    size_t plane_values;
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

static void move_plane(const struct tour *tour, int z, int t, char *plane, double *values)
{
    const lattask_field *field = tour->field;
    const struct lt_tile tile = lt_tile_of(field->lattice, 0);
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

static void visit_plane(void *context, int64_t plane, char *bytes)
{
    const struct tour *tour = context;
    const int worker = starpu_worker_get_id(), depth = tour->field->lattice->dims[LT_Z];
    double *values = tour->buffers + tour->plane_values * (size_t)(worker < 0 ? 0 : worker);
    if (tour->access == LT_WRITE)
        tour->visitor(tour->context, plane, values);
    move_plane(tour, (int)(plane % depth), (int)(plane / depth), bytes, values);
    if (tour->access == LT_READ)
        tour->visitor(tour->context, plane, values);
}

static void visit(lattask_field *field, enum lt_access access, lt_plane_visitor *visitor, void *context)
{
    if (!lt_ok())
        return;
    const int *dims = field->lattice->dims;
    const size_t plane_values = (size_t)dims[LT_X] * (size_t)dims[LT_Y] * (size_t)lt_site_reals(field);
    double *buffers =
        lt_allocate(starpu_worker_get_count() * plane_values, sizeof(double), "planes of a field");
    lt_planes_lend(field, access, visit_plane,
                   &(struct tour){field, access, visitor, context, buffers, plane_values});
    free(buffers);
}

void lt_planes_write(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    visit(field, LT_WRITE, visitor, context);
}

void lt_planes_read(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    visit(field, LT_READ, visitor, context);
}
