/* A subspace, as the list of its panels. */
#ifndef LT_OPERATORS_SUBSPACES_SUBSPACE_H
#define LT_OPERATORS_SUBSPACES_SUBSPACE_H

#include "operators/fields/assign.h"

#include <lattask/subspace.h>

struct lattask_subspace {
    lattask_space space;
    lattask_precision precision;
    int count;
    lattask_field **panels;
};

static inline int lt_panels_for(int vectors)
{
    return (vectors + LATTASK_PANEL - 1) / LATTASK_PANEL;
}

/* How many of so many vectors are in the panel that begins with vector `first`. */
static inline int lt_panel_width(int vectors, int first)
{
    return vectors - first < LATTASK_PANEL ? vectors - first : LATTASK_PANEL;
}

/* A view of the vectors from `begin`, which starts a panel, to before `end`. */
static inline lattask_subspace lt_part_of(const lattask_subspace *v, int begin, int end)
{
    return (lattask_subspace){v->space, v->precision, end - begin, v->panels + begin / LATTASK_PANEL};
}

/* Its panels have no content yet. It fails at once where they would not all fit. */
lattask_subspace *lt_subspace_new(lattask_space space, lattask_precision precision, int count);

/* Frees the panels that so many vectors do not need. The rest of the last must be zero already. */
void lt_subspace_shorten(lattask_subspace *v, int count);

bool lt_require_outside(const lattask_subspace *v, const lattask_field *x);

/* Fails unless so many panels fit the memory. */
bool lt_require_panels(lattask_space space, lattask_precision precision, int panels, const char *purpose);

#endif
