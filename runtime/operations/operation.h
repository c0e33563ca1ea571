/* An operation on its way to becoming steps, one for each piece of a tile. */
#ifndef LT_RUNTIME_OPERATIONS_OPERATION_H
#define LT_RUNTIME_OPERATIONS_OPERATION_H

#include "runtime/operations/call.h"
#include "runtime/operations/core_slices.h"
#include "runtime/operations/halo.h"
#include <lattask/site/fold.h>

/* A call with its defaults resolved. */
struct lt_operation {
    struct lt_call call;
    const void *arguments;
    struct lt_operands operands;
    lattask_lattice *lattice;
    lattask_precision precision;
    lattask_parity parity;
    int reach;                               /* the longest of its operands' */
    struct lt_data *copies[LT_MAX_OPERANDS]; /* of the foreign ones */
};

void lt_resolve(struct lt_operation *operation, struct lt_call call, const void *arguments);

static inline struct lt_fold_shape lt_sums_of(const struct lt_operation *operation)
{
    const struct lt_call *call = &operation->call;
    return (struct lt_fold_shape){call->parts, call->codelet->sums, call->codelet->maxima};
}

/* Planes of one tile, or of a margin of it. A piece that follows another must keep what that wrote. */
struct lt_tile_piece {
    int tile;
    struct lt_planes planes;
    bool follows;
    const struct lt_margin *margin;
    struct lt_core_slices *on_cores; /* where set, a core's kernel takes this time slice for its tile */
    int slice;
};

static inline bool lt_is_empty(struct lt_planes planes)
{
    return planes.z_begin >= planes.z_end || planes.t_begin >= planes.t_end;
}

void lt_submit_piece(const struct lt_operation *operation, struct lt_tile_piece piece);

/* For an operation that has no field. */
void lt_submit_on_scalars(const struct lt_operation *operation);

#endif
