/* Submits one operation on the whole lattice: halos, a step per tile, and the folding of its sums. A tile
 * with halos gets one step for its interior, which does not wait for them, and one for each side.
 *
 * The operation runs in the precision of its first operand unless the call names another, on the parities
 * that all its fields have, apart from those that it reads at neighbours. A codelet whose first operand is
 * scalars runs once. */
#ifndef LT_RUNTIME_LATTICE_SUBMIT_H
#define LT_RUNTIME_LATTICE_SUBMIT_H

#include "runtime/lattice/field.h"
#include "runtime/lattice/scope.h"
#include <lattask/site/fold.h>

struct lt_call {
    const struct lattask_codelet *codelet;
    bool packed;                      /* run the half-precision kernel, whatever the first operand */
    int parts;                        /* 0 is 1 */
    int t_begin, t_end;               /* where t_end is set, only these time slices, and no sums */
    const struct lt_halving *halving; /* of what it reads along the axes; may be NULL */
    lattask_result *sums;             /* gets the codelet's sums and maxima for each part; may be NULL */
};

void lt_submit(struct lt_call call, const void *arguments);

/* Adds up the sums that each tile has left for its planes. */
void lt_submit_folds(lattask_result *sums, struct lt_fold_shape shape);

/* Ends the task that operations are being fused into, so that it starts, and ends, on its own. */
void lt_flush(lattask_lattice *lattice);

static inline struct lattask_operand lattask_read(lattask_field *field)
{
    return (struct lattask_operand){.field = field, .access = LATTASK_READ};
}

/* Reads up to `reach` sites away, along one axis at a time. */
static inline struct lattask_operand lattask_read_axes(lattask_field *field, int reach)
{
    return (struct lattask_operand){
        .field = field, .access = LATTASK_READ, .reach = field != NULL ? reach : 0};
}

/* Reads up to `reach` sites away along each axis, diagonals too. */
static inline struct lattask_operand lattask_read_box(lattask_field *field, int reach)
{
    struct lattask_operand operand = lattask_read_axes(field, reach);
    operand.corners = true;
    return operand;
}

/* Sets every member at the operation's sites. */
static inline struct lattask_operand lattask_write(lattask_field *field)
{
    return (struct lattask_operand){.field = field, .access = LATTASK_WRITE};
}

static inline struct lattask_operand lattask_update(lattask_field *field)
{
    return (struct lattask_operand){.field = field, .access = LATTASK_UPDATE};
}

static inline struct lattask_operand lattask_scalars(lattask_result *scalars, enum lattask_access access)
{
    return (struct lattask_operand){.scalars = scalars, .access = access};
}

#endif
