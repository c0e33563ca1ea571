/* Products of many colour vectors with many, on each time slice.
 *
 * A bundle holds a few panels on some planes of one tile, in the order that such a product reads:
 *
 *     [panel][plane][corner][site][colour][real, imaginary][vector]
 *
 * A plane's four corners are its sites by parity and then by y mod 2, so any sign that alternates along axes
 * is constant on each. A block is a matrix [row][real, imaginary][LT_BUNDLE columns]. */
#ifndef LT_CODELETS_SUBSPACE_BUNDLES_H
#define LT_CODELETS_SUBSPACE_BUNDLES_H

#include <lattask/kernel.h>
#include <lattask/site/sizes.h>
#include <lattask/subspace.h>

enum {
    LT_BUNDLE_PANELS = 8,
    LT_BUNDLE = LT_BUNDLE_PANELS * LATTASK_PANEL,
    LT_CORNERS = 4,
    LT_BUNDLED_SITE = LT_VECTOR_REALS * LATTASK_PANEL, /* numbers of one panel */
    LT_BLOCK_ROW = 2 * LT_BUNDLE,
    LT_SIGN_PATTERNS = 4
};

/* Puts a panel times exp(i p x) into a bundle of the launch's planes. A part is a colour. */
struct lt_bundle_panel {
    struct lattask_local in;
    struct lattask_scalars bundle;
    int panel;
    int momentum[3]; /* from 0 to below the extents */
};

/* A block of (left_i, right_j) for each part, which is a corner of a plane. Each element adds its terms in
 * the bundles' order and precision. Columns without a vector are zero. */
struct lt_corner_gram {
    struct lattask_scalars blocks, left, right;
    int left_panels, right_panels;
    int sites; /* of a corner */
    int number_bytes;
};

/* Adds up the blocks of a tile's corners, one after another, to blocks [slice][pattern][parity], which are
 * the parts. The bits 1 and 2 of a pattern give the signs (-1)^y and (-1)^z. */
struct lt_add_corners {
    struct lattask_scalars slices, corners;
    int elements; /* the numbers of a block */
    int number_bytes;
    int z_origin, z_extent;
    int pattern_count, patterns[LT_SIGN_PATTERNS];
};

extern const struct lattask_codelet lt_bundle_panel_codelet, lt_corner_gram_codelet, lt_add_corners_codelet;

#endif
