/* The vectors and scalars of a solver. Each use asks for them in the same order as the last, and so gets the
 * same ones: a preconditioner allocates nothing, and a GPU can replay its launches. */
#ifndef LT_OPERATORS_SOLVERS_WORKSPACE_H
#define LT_OPERATORS_SOLVERS_WORKSPACE_H

#include "operators/fields/space.h"

#include <lattask/solve.h>

enum {
    LT_USUAL_DIRECTIONS = 8,
    LT_MOST_DIRECTIONS = LATTASK_MAX_SHIFTS,
    LT_WORKSPACE_PLACES = 2 * LT_MOST_DIRECTIONS + 8 /* a direction, or a shift, takes two vectors */
};

struct lt_workspace {
    const lattask_field *model; /* for the space and the batch size of this use */
    int vectors_taken, scalars_taken;
    lattask_field *vectors[LT_WORKSPACE_PLACES];
    lattask_result *scalars[LT_WORKSPACE_PLACES];
};

void lt_workspace_reuse(struct lt_workspace *workspace, const lattask_field *model);
void lt_workspace_free(struct lt_workspace *workspace);

/* With whatever the last use left in them. */
lattask_field *lt_take_vector(struct lt_workspace *workspace, lattask_precision precision);
lattask_result *lt_take_scalars(struct lt_workspace *workspace, int count);

#endif
