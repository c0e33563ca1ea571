#include "runtime/lattice/planes.h"

#include "runtime/base/error.h"
#include "runtime/lattice/dry_run.h"
#include "runtime/lattice/field.h"
#include "runtime/machine/free_cores.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A tile that lives on a GPU stays there, and its planes pass through a small buffer of each worker. Pinning
 * host memory for a whole field would take longer than reading its file. */
struct lent_tile {
    char *memory;
    int home;
    bool on_gpu;
    unsigned node;
    atomic_int next_plane;
};

struct loan {
    const lattask_field *field;
    enum lattask_access access;
    lt_plane_borrower *borrower;
    void *context;
    struct lent_tile *tiles; /* this rank's */
    const char *_Atomic failure;
    atomic_bool lacks_memory;
};

static void lend_plane(struct loan *loan, const struct lent_tile *lent, const struct lt_tile *tile, int plane,
                       char *buffer)
{
    const size_t bytes = lt_plane_bytes(loan->field);
    const int z = tile->z_origin + plane % tile->z_extent, t = tile->t_origin + plane / tile->z_extent;
    char *memory = lent->memory + bytes * (size_t)plane;
    const char *failure = NULL;
    if (lent->on_gpu && loan->access == LATTASK_READ)
        failure = lt_gpu_transfer(starpu_worker_get_devid(lent->home), buffer, memory, bytes);
    if (failure == NULL)
        loan->borrower(loan->context, z + (int64_t)t * tile->dims[LT_Z], lent->on_gpu ? buffer : memory);
    if (lent->on_gpu && loan->access == LATTASK_WRITE)
        failure = lt_gpu_transfer(starpu_worker_get_devid(lent->home), memory, buffer, bytes);
    if (failure != NULL)
        loan->failure = failure;
}

static bool is_near(const struct lent_tile *lent)
{
    const int self = starpu_worker_get_id();
    return lt_is_gpu(lent->home) || self < 0 || lt_numa_node_of(self) == lt_numa_node_of(lent->home);
}

/* `*buffer` is this worker's, and is made when a GPU's tile first needs it. */
static void lend_tile(struct loan *loan, int index, uintptr_t *buffer)
{
    const lattask_lattice *lattice = loan->field->lattice;
    struct lent_tile *lent = &loan->tiles[index - lattice->first_tile];
    const struct lt_tile tile = lt_tile_of(lattice, index);
    if (lent->on_gpu && *buffer == 0)
        *buffer = starpu_malloc_on_node(STARPU_MAIN_RAM, lt_plane_bytes(loan->field));
    if (lent->on_gpu && *buffer == 0) {
        loan->lacks_memory = true;
        return;
    }
    for (int plane = lent->next_plane++; plane < tile.z_extent * tile.t_extent && loan->failure == NULL;
         plane = lent->next_plane++)
        lend_plane(loan, lent, &tile, plane, (char *)*buffer); // NOLINT(performance-no-int-to-ptr)
}

/* Pages go to the NUMA node that first touches them, so a worker takes the planes of others' tiles only once
 * it has none of its own left. */
static void lend_planes(void *argument)
{
    struct loan *loan = argument;
    const lattask_lattice *lattice = loan->field->lattice;
    uintptr_t buffer = 0;
    lt_gpu_shun_unused();
    for (int pass = 0; pass < 2; pass++)
        for (int index = lattice->first_tile; index < lattice->end_tile && !loan->lacks_memory; index++)
            if (is_near(&loan->tiles[index - lattice->first_tile]) == (pass == 0))
                lend_tile(loan, index, &buffer);
    if (buffer != 0)
        starpu_free_on_node(STARPU_MAIN_RAM, buffer, lt_plane_bytes(loan->field));
}

/* Where GPUs cannot hold all their tiles, those are lent on the host. */
static void acquire_tile(struct loan *loan, lattask_field *field, int index)
{
    lattask_runtime *runtime = field->lattice->runtime;
    struct lent_tile *lent = &loan->tiles[index - field->lattice->first_tile];
    lent->home = lt_place_of(field->lattice, index).home;
    lent->on_gpu = lt_is_gpu(lent->home) && !runtime->memory.spills;
    lent->node = lent->on_gpu || !lt_is_gpu(lent->home) ? lt_memory_of(lent->home) : STARPU_MAIN_RAM;
    lent->memory = lt_data_acquire(&runtime->tasks, &field->tiles[index].data, lent->node, loan->access);
}

void lt_planes_lend(lattask_field *field, enum lattask_access access, lt_plane_borrower *borrower,
                    void *context)
{
    if (!lt_ok() || !LT_REQUIRE(!LT_SIMULATED && !lt_is_dry(field->lattice),
                                "a simulation or a dry run has no fields to read or write"))
        return;
    const lattask_lattice *lattice = field->lattice;
    const int first = lattice->first_tile, count = lattice->end_tile - first;
    if (access == LATTASK_READ)
        lt_checks_run(&field->checks);
    struct loan loan = {field, access, borrower, context,
                        .tiles = lt_allocate((size_t)count, sizeof *loan.tiles, "a list of tiles")};
    if (loan.tiles == NULL)
        return;
    for (int i = 0; i < count; i++)
        acquire_tile(&loan, field, first + i);

    lt_run_on_free_cores(lend_planes, &loan, "visit_planes");
    if (loan.failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot copy a field between the host and a GPU: %s", loan.failure);
    if (loan.lacks_memory)
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory: a plane of a field needs %zu bytes",
                lt_plane_bytes(field));

    for (int i = 0; i < count && loan.tiles[i].memory != NULL; i++)
        lt_data_release(&field->tiles[first + i].data, loan.tiles[i].node);
    free(loan.tiles);
    if (access == LATTASK_WRITE)
        lt_field_mark_written(field);
    if (access == LATTASK_WRITE && lt_ok())
        lt_checks_clear(&field->checks);
}

struct tour {
    const lattask_field *field;
    enum lattask_access access;
    lt_plane_visitor *visitor;
    void *context;
    double *buffers; /* a plane for the caller, and for each worker */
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
        if (tour->access == LATTASK_READ)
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
    if (tour->access == LATTASK_WRITE && tile.plane_sites % LT_BLOCK != 0)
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
    double *values = tour->buffers + tour->plane_values * (size_t)(worker + 1);
    if (tour->access == LATTASK_WRITE)
        tour->visitor(tour->context, plane, values);
    move_plane(tour, (int)(plane % depth), (int)(plane / depth), bytes, values);
    if (tour->access == LATTASK_READ)
        tour->visitor(tour->context, plane, values);
}

static void visit(lattask_field *field, enum lattask_access access, lt_plane_visitor *visitor, void *context)
{
    if (!lt_ok())
        return;
    const int *dims = field->lattice->dims;
    const size_t plane_values = (size_t)dims[LT_X] * (size_t)dims[LT_Y] * (size_t)lt_site_reals(field);
    double *buffers =
        lt_allocate((starpu_worker_get_count() + 1) * plane_values, sizeof(double), "planes of a field");
    lt_planes_lend(field, access, visit_plane,
                   &(struct tour){field, access, visitor, context, buffers, plane_values});
    free(buffers);
}

void lt_planes_write(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    visit(field, LATTASK_WRITE, visitor, context);
}

void lt_planes_read(lattask_field *field, lt_plane_visitor *visitor, void *context)
{
    visit(field, LATTASK_READ, visitor, context);
}
