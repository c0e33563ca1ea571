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

/* Its panels have no content yet. It fails at once where they would not all fit. */
lattask_subspace *lt_subspace_new(lattask_space space, lattask_precision precision, int count);

/* Frees the panels that so many vectors do not need. The rest of the last must be zero already. */
void lt_subspace_shorten(lattask_subspace *v, int count);

/* Fails unless so many panels fit the memory. */
bool lt_require_panels(lattask_space space, lattask_precision precision, int panels, const char *purpose);

#endif
