/* Restriction, P^dagger: at each coarse site, the dot products of a fine vector with the null vectors over
 * its block, for each chirality. Spinors are in half precision.
 *
 * A block may straddle tiles, so it is summed plane by plane. The sums within the planes lie on the `layered`
 * lattice, which is coarse in x and y and has the fine one's z, t and tiles. */
#ifndef LT_CODELETS_COARSE_RESTRICT_H
#define LT_CODELETS_COARSE_RESTRICT_H

#include "codelets/coarse/blocking.h"

/* A block's plane has at most so many sites of one parity in a row, and in all. */
static inline int lt_places_in_row(const struct lt_blocking *blocking)
{
    return ((blocking->fine.extents[LT_X] - 1) / blocking->coarse.extents[LT_X] + 2) / 2;
}

static inline int lt_places_in_plane(const struct lt_blocking *blocking)
{
    return lt_places_in_row(blocking) *
           ((blocking->fine.extents[LT_Y] - 1) / blocking->coarse.extents[LT_Y] + 1);
}

/* Puts the null vectors on the layered lattice, packed, for the fine sites of one parity. A part, and a
 * member of `out`, is one of those places. A lane gets its own vector's components of its own chirality. */
struct lt_transpose_vectors {
    struct lattask_local out, vectors;
    struct lt_blocking blocking;
    int places_in_row, parity;
};

extern const struct lattask_codelet lt_transpose_spinors_codelet, lt_transpose_coarse_codelet;

/* `transposed` is by parity, and absent for one that is not to count. A part is a group of members. */
struct lt_restrict {
    struct lattask_local layers, transposed[2], in;
    struct lt_blocking blocking;
    struct lt_selection selection;
    int places_in_row;
};

extern const struct lattask_codelet lt_restrict_spinors_x12_codelet, lt_restrict_spinors_x4_codelet,
    lt_restrict_spinors_x1_codelet, lt_restrict_coarse_x12_codelet, lt_restrict_coarse_x4_codelet,
    lt_restrict_coarse_x1_codelet;

/* Adds the layers up, with z fastest, into the members from `first` on. Sites that are not selected stay as
 * they are. A part is a member. */
struct lt_add_layers {
    struct lattask_local out, layers;
    struct lt_blocking blocking;
    struct lt_selection selection;
    int first;
};

extern const struct lattask_codelet lt_add_layers_codelet;

#endif
