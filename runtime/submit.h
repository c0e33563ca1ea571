/* Submits one operation on the whole lattice: halos, a step per tile, and the folding of its sums. A tile
 * with halos gets one step for its interior, which does not wait for them, and one for each side.
 *
 * The operation runs in the precision of its first operand unless the call names another, on the parities
 * that all its fields have, apart from those that it reads at neighbours. A codelet whose first operand is
 * scalars runs once. */
#ifndef LT_RUNTIME_SUBMIT_H
#define LT_RUNTIME_SUBMIT_H

#include "runtime/field.h"
#include "runtime/fold.h"
#include "runtime/scalars.h"

struct lt_call {
    const struct lt_codelet *codelet;
    bool packed;                      /* run the half-precision kernel, whatever the first operand */
    int parts;                        /* 0 is 1 */
    int t_begin, t_end;               /* where t_end is set, only these time slices, and no sums */
    const struct lt_halving *halving; /* of what it reads along the axes; may be NULL */
    struct lt_scalars *sums;          /* gets the codelet's sums and maxima for each part; may be NULL */
};

void lt_submit(struct lt_call call, const void *arguments);

/* Adds up the sums that each tile has left for its planes. */
void lt_submit_folds(struct lt_scalars *sums, struct lt_fold_shape shape);

/* Ends the task that operations are being fused into, so that it starts, and ends, on its own. */
void lt_flush(lattask_lattice *lattice);

/* Until the next call, this thread's site operations do nothing if, when their turn comes, the first value is
 * zero. This is how a solver submits ahead. NULL ends it. */
void lt_skip_unless(lattask_lattice *lattice, struct lt_scalars *gate);

enum { LT_NO_ITERATION = -1 };

/* Labels this thread's tasks from here on, for traces and policies. */
void lt_mark_iteration(lattask_lattice *lattice, int iteration);

static inline struct lt_operand lt_read(lattask_field *field)
{
    return (struct lt_operand){.field = field, .access = LT_READ};
}

/* Reads up to `reach` sites away, along one axis at a time. */
static inline struct lt_operand lt_read_axes(lattask_field *field, int reach)
{
    return (struct lt_operand){.field = field, .access = LT_READ, .reach = field != NULL ? reach : 0};
}

/* Reads up to `reach` sites away along each axis, diagonals too. */
static inline struct lt_operand lt_read_box(lattask_field *field, int reach)
{
    struct lt_operand operand = lt_read_axes(field, reach);
    operand.corners = true;
    return operand;
}

/* Sets every member at the operation's sites. */
static inline struct lt_operand lt_write(lattask_field *field)
{
    return (struct lt_operand){.field = field, .access = LT_WRITE};
}

static inline struct lt_operand lt_update(lattask_field *field)
{
    return (struct lt_operand){.field = field, .access = LT_UPDATE};
}

static inline struct lt_operand lt_scalars(struct lt_scalars *scalars, enum lt_access access)
{
    return (struct lt_operand){.scalars = scalars, .access = access};
}

#endif
