/* Submits one operation on the whole lattice: halos, a step per tile, and the folding of its sums. A tile
 * with halos gets one step for its interior, which does not wait for them, and one for each side.
 *
 * The operation runs in the precision of its first operand unless the call names another, on the parities
 * that all its fields have, apart from those that it reads at neighbours. It may read fields on a finer or
 * coarser lattice (foreign.h). A codelet whose first operand is scalars runs once. */
#ifndef LT_RUNTIME_LATTICE_SUBMIT_H
#define LT_RUNTIME_LATTICE_SUBMIT_H

#include "runtime/lattice/field.h"
#include "runtime/lattice/scope.h"

struct lt_call {
    const struct lattask_codelet *codelet;
    bool packed;           /* run the half-precision kernel, whatever the first operand */
    lattask_parity parity; /* where set, only these of the sites that its fields have */
    int parts;             /* 0 is 1 */
    int t_begin, t_end;    /* where t_end is set, only these time slices, and no sums */
    int margin;            /* where set, it also computes so deep a margin of its output (halo.h) */
    const struct lt_halving *halving; /* of what it reads along the axes; may be NULL */
    lattask_result *sums;             /* gets the codelet's sums and maxima for each part; may be NULL */
    bool by_planes; /* the kernel sums each plane itself, and needs no scratch for its blocks */
};

void lt_submit(struct lt_call call, const void *arguments);

/* Has the sums of the kernel that wrote `output` judged by whoever waits for that, and frees their result. */
void lt_submit_check(lattask_field *output, lattask_result *sums, lt_judge *judge);

/* Ends the task that operations are being fused into, so that it starts, and ends, on its own. */
void lt_flush(lattask_lattice *lattice);

#endif
