/* What a tile sees of a field around itself.
 *
 * A region that lies within one tile in the same memory is read in place. Any other is a halo: a handle that
 * the owners of its planes fill, so that only those planes cross between memories. A halo is filled again
 * only after the field has changed.
 *
 * A margin is a halo behind a tile that is computed there, as the tile is, and so never travels. That suits
 * an operation whose output is larger than its input. It must read only ahead, as far as the margin is deep.
 */
#ifndef LT_RUNTIME_OPERATIONS_HALO_H
#define LT_RUNTIME_OPERATIONS_HALO_H

#include "runtime/lattice/lattice.h"
#include "runtime/lattice/scope.h"
#include "runtime/operations/operands.h"

/* Submits the copies that bring the halos of the operand's field up to date, as far as any tile reads them on
 * the run, and tells whether there were any. */
bool lt_halos_refresh(const struct lt_operand *operand, const struct lt_halving *halving,
                      struct lt_slice_run run);

/* Those of a tile's planes that can read the operand without a halo. */
struct lt_planes lt_interior_of(struct lt_planes planes, const struct lt_operand *operand, int tile);

/* Fills in an operand's view among the arguments of `step`, as far as the step's planes reach. */
void lt_view_bind(struct lt_step *step, const struct lt_operand *operand);

/* One of a tile's three margins: behind it along z, t or both. */
struct lt_margin {
    int z_side, t_side; /* 0 behind the tile, 1 level with it */
    int depth;
    struct lt_tile planes; /* which a kernel takes for its tile */
};

/* Given the sides and the depth, finds the planes and gives the field room for them. False where the tile
 * reads them in place. */
bool lt_margin_open(struct lt_margin *margin, lattask_field *field, int tile);

/* As lt_view_bind(), for a step that computes a margin. */
void lt_margin_bind(struct lt_step *step, const struct lt_operand *operand, const struct lt_margin *margin);

#endif
