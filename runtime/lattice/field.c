#include "runtime/lattice/field.h"

#include "runtime/base/error.h"
#include "runtime/tasks/access.h"

#include <stdlib.h>

size_t lt_plane_bytes(const lattask_field *field)
{
    const int sites = lt_parity_count(field->shape.parity) * lt_tile_of(field->lattice, 0).blocks * LT_BLOCK;
    return (size_t)sites * lt_site_bytes(field);
}

/* Under the default policy a GPU takes no task whose home is a core, unless it takes the whole job over. */
static bool stays_on_cpus(const lattask_lattice *lattice, int tile)
{
    const struct lt_machine *machine = &lattice->runtime->machine;
    return machine->gpus == 0 || (machine->follows_homes && !lattice->finest->may_move &&
                                  !lt_is_gpu(lt_place_of(lattice, tile).home));
}

/* Three double-precision matrices are wider than `wide_site` bytes, and three vectors are not. Returning
 * memory waits for the whole GPU, which a small field is not worth. Nor is one that will be made again and
 * again, as in molecular dynamics: a lattice that has had so many is taken to be in such a loop. */
static enum lt_reuse reuse_of(const lattask_field *field, double bytes)
{
    enum { MOST_RETURNED = 24 };
    const double wide_site = 400, large_field = 64e6;
    const bool is_wide = field->shape.parity == LATTASK_BOTH && (double)lt_site_bytes(field) > wide_site;
    return is_wide && bytes > large_field && ++field->lattice->wide_fields <= MOST_RETURNED
               ? LT_RETURN_TO_DEVICE
               : LT_KEEP_FOR_REUSE;
}

lattask_field *lt_field_new(lattask_lattice *lattice, lattask_field_info shape)
{
    if (!lt_ok() || !LT_REQUIRE(lattice != NULL, "the lattice is NULL") ||
        !LT_REQUIRE(shape.batch >= 1 && shape.batch <= LATTASK_MAX_BATCH,
                    "the batch size is %d, but must be from 1 to %d", shape.batch, LATTASK_MAX_BATCH))
        return NULL;
    lattask_field *field =
        lt_allocate(1, sizeof *field + (size_t)lattice->tile_count * sizeof *field->tiles, "a field");
    if (field == NULL)
        return NULL;
    field->lattice = lattice;
    field->shape = shape;
    static _Atomic uint64_t fields_made;
    field->version = ++fields_made << 32;

    const size_t plane_bytes = lt_plane_bytes(field);
    const double bytes = (double)plane_bytes * (double)lt_local_planes(lattice);
    const enum lt_reuse reuse = reuse_of(field, bytes);
    lt_require_room(&lattice->runtime->memory, bytes, "a field");
    for (int index = lattice->first_tile; index < lattice->end_tile && lt_ok(); index++) {
        const struct lt_tile tile = lt_tile_of(lattice, index);
        field->tiles[index].by_vector = stays_on_cpus(lattice, index);
        lt_data_reserve(&lattice->runtime->tasks, &field->tiles[index].data,
                        plane_bytes * (size_t)tile.z_extent * (size_t)tile.t_extent,
                        lt_place_of(lattice, index).home, reuse);
    }
    return lt_field_if_ok(field);
}

lattask_field *lt_field_if_ok(lattask_field *field)
{
    if (lt_ok())
        return field;
    lattask_field_free(field);
    return NULL;
}

void lt_field_swap(lattask_field *a, lattask_field *b)
{
    if (!lt_ok())
        return;
    const lattask_field head = *a;
    *a = *b;
    *b = head;
    for (int index = 0; index < a->lattice->tile_count; index++) {
        const struct lt_field_tile tile = a->tiles[index];
        a->tiles[index] = b->tiles[index];
        b->tiles[index] = tile;
    }
}

void lattask_field_free(lattask_field *field)
{
    if (field == NULL)
        return;
    lattask_runtime *runtime = field->lattice->runtime;
    for (int tile = 0; tile < field->lattice->tile_count; tile++) {
        lt_data_discard(&runtime->tasks, &field->tiles[tile].data);
        for (int z = 0; z < 3; z++)
            for (int t = 0; t < 3; t++)
                lt_data_discard(&runtime->tasks, &field->tiles[tile].halos[z][t].data);
    }
    lt_checks_clear(&field->checks);
    free(field);
}

lattask_lattice *lattask_field_lattice(const lattask_field *field)
{
    return field->lattice;
}

void lt_field_wait(lattask_field *field, enum lattask_access awaited)
{
    lt_checks_run(&field->checks);
    for (int tile = field->lattice->first_tile; tile < field->lattice->end_tile; tile++)
        lt_data_wait(&field->lattice->runtime->tasks, &field->tiles[tile].data, awaited);
}

lattask_status lattask_field_wait(lattask_field *field)
{
    if (LT_GIVEN(field))
        lt_field_wait(field, LATTASK_WRITE);
    return lt_finish();
}

const lattask_field_info *lattask_field_describe(const lattask_field *field)
{
    return &field->shape;
}
