/* The Gram product of two sets of colour vectors on each time slice, with signs that alternate along y and z.
 *
 * It goes by runs of slices, so that only those need be in memory. codelets/subspace/bundles.h has the
 * layouts. */
#ifndef LT_OPERATORS_SUBSPACES_BUNDLES_H
#define LT_OPERATORS_SUBSPACES_BUNDLES_H

#include "codelets/subspace/bundles.h"
#include "runtime/lattice/buffer.h"
#include "runtime/lattice/scope.h"

/* A few panels on a run that no cut between tiles divides. */
struct lt_bundle {
    lattask_lattice *lattice;
    lattask_precision precision;
    struct lt_slice_run run;
    int room, panels;          /* the most that it can have, and that it has */
    struct lt_buffer *tiles[]; /* along z */
};

/* With room for so many panels. */
struct lt_bundle *lt_bundle_new(lattask_lattice *lattice, lattask_precision precision,
                                struct lt_slice_run run, int panels);
void lt_bundle_free(struct lt_bundle *bundle);

/* Sets a panel, which is then the last, to exp(i p x) times a field of LATTASK_PANEL vectors on both
 * parities. */
void lt_bundle_set(struct lt_bundle *bundle, int panel, lattask_field *vectors, const int momentum[3]);

/* The bits 1 and 2 of each give the signs (-1)^y and (-1)^z. */
struct lt_sign_patterns {
    int count, each[LT_SIGN_PATTERNS];
};

/* A new buffer with blocks of (left_i, sign right_j), ordered [slice][pattern][parity]. */
struct lt_buffer *lt_sliced_gram(const struct lt_bundle *left, const struct lt_bundle *right,
                                 struct lt_sign_patterns patterns);

static inline int lt_number_bytes(lattask_precision precision)
{
    return precision == LATTASK_DOUBLE ? sizeof(double) : sizeof(float);
}

#endif
