/* What a tile sees of a field on a finer or coarser lattice: the planes that overlap its own, where the two
 * lattices cover the same time and space (site/cuts.h). A kernel finds them by their own lattice's z and t.
 *
 * They are read in place if one tile of the same rank has them all, and are otherwise copied for each use. */
#ifndef LT_RUNTIME_OPERATIONS_FOREIGN_H
#define LT_RUNTIME_OPERATIONS_FOREIGN_H

#include "runtime/lattice/lattice.h"
#include "runtime/operations/operands.h"

/* Submits those copies, into a new buffer for each of the reader's tiles. NULL where there are none. */
struct lt_data *lt_foreign_gather(lattask_field *field, const lattask_lattice *reader);
void lt_foreign_discard(struct lt_data *copies, const lattask_lattice *reader);

/* Fills in the operand's view among the arguments of `step`. */
void lt_foreign_bind(struct lt_step *step, const struct lt_operand *operand, const lattask_lattice *reader,
                     struct lt_data *copies);

#endif
