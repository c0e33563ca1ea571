/* Submits one operation on the whole lattice: halos, a step per tile, and the folding of its sums. A tile
 * with halos gets one step for its interior, which does not wait for them, and one for each side.
 *
 * The operation runs in the precision of its first operand unless the call names another, on the parities
 * that all its fields have, apart from those that it reads at neighbours. It may read fields on a finer or
 * coarser lattice (foreign.h). A codelet whose first operand is scalars runs once. */
#ifndef LT_RUNTIME_OPERATIONS_SUBMIT_H
#define LT_RUNTIME_OPERATIONS_SUBMIT_H

#include "runtime/lattice/scope.h"
#include "runtime/operations/call.h"

void lt_submit(struct lt_call call, const void *arguments);

/* For a kernel that reads no neighbours, and has one output: a field, which stays in the slices until they
 * are returned to it, or the sums of its planes (core_slices.h). */
struct lt_core_slices;
void lt_submit_on_cores(struct lt_core_slices *slices, struct lt_call call, const void *arguments);

/* One step, with no neighbours or sums, for a kernel that takes that tile's buffers (buffer.h). Without a
 * field, its cost is that of a part. */
void lt_submit_to_tile(int tile, struct lt_call call, const void *arguments);

/* Two operations without sums, of which the first leaves its output for the second alone. The first reads its
 * inputs only ahead. The second reads that output and those inputs only behind. All these boxes are equally
 * deep. So only the inputs need halos (halo.h), and both interiors are computed while those travel. */
void lt_submit_pair(struct lt_call first, const void *first_arguments, struct lt_call second,
                    const void *second_arguments);

/* Has the sums of the kernel that wrote `output` judged by whoever waits for that, and frees their result. */
void lt_submit_check(lattask_field *output, lattask_result *sums, lt_judge *judge);

/* Ends the task that operations are being fused into, so that it starts, and ends, on its own. */
void lt_flush(lattask_lattice *lattice);

#endif
