/* Work on a matrix at each coarse site, as a batch of its columns. A part is a column, except in packing.
 *
 * A `chiral` matrix commutes with gamma_5. It has half as many columns, each with a column of both blocks. */
#ifndef LT_CODELETS_COARSE_MATRICES_H
#define LT_CODELETS_COARSE_MATRICES_H

#include "codelets/coarse/blocking.h"

/* The unit matrix from column `first` on at the selected sites, and zero at the others. */
struct lt_unit_columns {
    struct lattask_local out;
    struct lt_grid grid;
    struct lt_selection selection;
    int first;
    bool chiral;
};

/* Does to the columns of `matrix`, and of `factor` alike, what clears the pivot's row. Over all pivots, that
 * takes a unit `factor` to the inverse, by Gauss and Jordan's method without exchanges.
 *
 * `gram` is absent, or else the positive chiral matrix that the first pivot began with. Then the factor
 * becomes the inverse of its Cholesky factor, except that no pivot counts as less than 1e-4 of what it first
 * was. */
struct lt_eliminate {
    struct lattask_local next_matrix, next_factor, matrix, factor, gram;
    struct lt_grid grid;
    int pivot;
};

/* Sets one member of `out`. */
struct lt_pack_matrix {
    struct lattask_local out, columns;
    int components, member;
};

extern const struct lattask_codelet lt_unit_columns_codelet, lt_eliminate_codelet, lt_cholesky_codelet,
    lt_pack_matrix_codelet;

#endif
