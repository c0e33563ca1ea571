/* What a tile sees of a field around itself.
 *
 * A region that lies within one tile in the same memory is read in place. Any other is a halo: a handle that
 * the owners of its planes fill, so that only those planes cross between memories. A halo is filled again
 * only after the field has changed. */
#ifndef LT_RUNTIME_LATTICE_HALO_H
#define LT_RUNTIME_LATTICE_HALO_H

#include "runtime/lattice/lattice.h"
#include "runtime/lattice/operands.h"

/* Submits the copies that bring the halos of the operand's field up to date, for all tiles, and tells whether
 * there were any. */
bool lt_halos_refresh(const struct lt_operand *operand, const struct lt_halving *halving);

/* Those of a tile's planes that can read the operand without a halo. */
struct lt_planes lt_interior_of(struct lt_planes planes, const struct lt_operand *operand, int tile);

/* Fills in an operand's view among the arguments of `step`, as far as the step's planes reach. */
void lt_view_bind(struct lt_step *step, const struct lt_operand *operand);

#endif
