/* Lets the cores compute with fields that a GPU has no room for, where those lie.
 *
 * StarPU lets one task at a time write a tile. So lt_submit_on_cores() makes a step for each time slice,
 * which reads the tiles in place and writes a buffer of its own. Only those buffers cross the bus. */
#ifndef LT_RUNTIME_OPERATIONS_CORE_SLICES_H
#define LT_RUNTIME_OPERATIONS_CORE_SLICES_H

#include "runtime/lattice/field.h"
#include "runtime/operations/operands.h"

/* The bytes that the GPUs of a lattice lack, or 0 where its work cannot go to the cores. */
double lt_bytes_left_to_cores(lattask_lattice *lattice);

/* Whether they finish work on so many bytes of the host before the bus has moved those. `crossing_bytes` go
 * over it for their sake. */
bool lt_cores_beat_bus(const lattask_lattice *lattice, double flops, double bytes,
                       lattask_precision precision, double crossing_bytes);

/* For one output: a field, which several operations may update in turn, or the planes' sums of one. */
struct lt_core_slices *lt_core_slices_new(lattask_lattice *lattice);
void lt_core_slices_free(struct lt_core_slices *slices);

/* Submit the copies of the slices: of all into their field, or of one tile's into its data. */
void lt_core_slices_return(struct lt_core_slices *slices, lattask_field *field);
void lt_core_slices_join(struct lt_core_slices *slices, int tile, struct lt_data *whole);

/* These confine a tile's step to its slice `t`, which counts from the tile's origin. */
void lt_give_slice_to_core(struct lt_step *step, const lattask_lattice *lattice, int t);
void lt_slice_bind(struct lt_step *step, const struct lt_operand *operand, struct lt_core_slices *slices,
                   int t);
void lt_slice_bind_sums(struct lt_step *step, int sums_per_plane, struct lt_core_slices *slices, int t);

#endif
