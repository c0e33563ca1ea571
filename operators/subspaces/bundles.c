#include "operators/subspaces/bundles.h"

#include "runtime/base/error.h"
#include "runtime/operations/submit.h"

#include <stdlib.h>
#include <string.h>

static int slices_in(const struct lt_bundle *bundle)
{
    return bundle->run.t_end - bundle->run.t_begin;
}

struct lt_bundle *lt_bundle_new(lattask_lattice *lattice, lattask_precision precision,
                                struct lt_slice_run run, int panels)
{
    struct lt_bundle *bundle =
        lt_allocate(1, sizeof *bundle + (size_t)lattice->grid[0] * sizeof(struct lt_buffer *), "a bundle");
    if (bundle == NULL)
        return NULL;
    *bundle = (struct lt_bundle){lattice, precision, run, .room = panels};
    for (int z = 0, tile = lt_tile_at(lattice, 0, run.t_begin); z < lattice->grid[0]; z++, tile++) {
        const struct lt_tile planes = lt_tile_of(lattice, tile);
        const size_t sites = 2 * (size_t)planes.plane_sites * (size_t)(planes.z_extent * slices_in(bundle));
        bundle->tiles[z] = lt_buffer_new(
            lattice, tile, sites * (size_t)(panels * LT_BUNDLED_SITE * lt_number_bytes(precision)));
    }
    return bundle;
}

void lt_bundle_free(struct lt_bundle *bundle)
{
    for (int z = 0; bundle != NULL && z < bundle->lattice->grid[0]; z++)
        lt_buffer_free(bundle->tiles[z]);
    free(bundle);
}

void lt_bundle_set(struct lt_bundle *bundle, int panel, lattask_field *vectors, const int momentum[3])
{
    if (!lt_ok())
        return;
    bundle->panels = panel + 1;
    for (int z = 0; z < bundle->lattice->grid[0]; z++)
        lt_submit_to_tile(bundle->tiles[z]->tile,
                          (struct lt_call){&lt_bundle_panel_codelet, .parts = LT_COLOURS,
                                           .t_begin = bundle->run.t_begin, .t_end = bundle->run.t_end},
                          &(struct lt_bundle_panel){lattask_read(vectors),
                                                    lt_buffer_operand(bundle->tiles[z], LATTASK_UPDATE),
                                                    panel,
                                                    {momentum[LT_X], momentum[LT_Y], momentum[LT_Z]}});
}

static int block_numbers(const struct lt_bundle *left)
{
    return left->panels * LATTASK_PANEL * LT_BLOCK_ROW;
}

/* As large as for a full bundle, since memory is reused only at one size. */
static struct lt_buffer *new_blocks(const struct lt_bundle *left, int z, int count)
{
    const int numbers = left->room * LATTASK_PANEL * LT_BLOCK_ROW;
    return lt_buffer_new(left->lattice, left->tiles[z]->tile,
                         (size_t)count * (size_t)(numbers * lt_number_bytes(left->precision)));
}

/* The sums go from tile to tile, so that they take the planes in one order however those are cut. */
static void add_tile(struct lt_buffer *sums, const struct lt_bundle *left, const struct lt_bundle *right,
                     int z, struct lt_sign_patterns patterns)
{
    const int tile = left->tiles[z]->tile, number_bytes = lt_number_bytes(left->precision);
    const struct lt_tile planes = lt_tile_of(left->lattice, tile);
    const int corner_count = slices_in(left) * planes.z_extent * LT_CORNERS;
    struct lt_buffer *corners = new_blocks(left, z, corner_count);
    lt_submit_to_tile(
        tile, (struct lt_call){&lt_corner_gram_codelet, .precision = left->precision, .parts = corner_count},
        &(struct lt_corner_gram){lt_buffer_operand(corners, LATTASK_WRITE),
                                 lt_buffer_operand(left->tiles[z], LATTASK_READ),
                                 lt_buffer_operand(right->tiles[z], LATTASK_READ), left->panels,
                                 right->panels, planes.plane_sites / 2, number_bytes});
    struct lt_add_corners op = {lt_buffer_operand(sums, LATTASK_UPDATE),
                                lt_buffer_operand(corners, LATTASK_READ),
                                block_numbers(left),
                                number_bytes,
                                planes.z_origin,
                                planes.z_extent,
                                .pattern_count = patterns.count};
    memcpy(op.patterns, patterns.each, sizeof op.patterns);
    lt_buffer_move(sums, tile);
    lt_submit_to_tile(tile,
                      (struct lt_call){&lt_add_corners_codelet, .precision = left->precision,
                                       .parts = slices_in(left) * patterns.count * 2},
                      &op);
    lt_buffer_free(corners);
}

struct lt_buffer *lt_sliced_gram(const struct lt_bundle *left, const struct lt_bundle *right,
                                 struct lt_sign_patterns patterns)
{
    struct lt_buffer *sums = lt_ok() ? new_blocks(left, 0, slices_in(left) * patterns.count * 2) : NULL;
    for (int z = 0; lt_ok() && z < left->lattice->grid[0]; z++)
        add_tile(sums, left, right, z, patterns);
    return sums;
}
