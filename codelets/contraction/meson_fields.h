/* From blocks of meson fields (codelets/subspace/bundles.h) to correlators. The sum over all source times is
 * a product at each frequency. All three compute in double precision. */
#ifndef LT_CODELETS_CONTRACTION_MESON_FIELDS_H
#define LT_CODELETS_CONTRACTION_MESON_FIELDS_H

#include "codelets/subspace/bundles.h"

enum { LT_RUNS_AT_ONCE = 16 };

/* Adds consecutive runs of slices, each [slice][pattern][parity], to blocks [frequency][parity], which are
 * the parts. Frequency n takes slice t with phase number (n + offset) t mod extent. */
struct lt_transform_slices {
    struct lattask_scalars spectrum, phases, runs[LT_RUNS_AT_ONCE];
    int elements; /* the complex numbers of a block */
    int run_count, t_begin, t_ends[LT_RUNS_AT_ONCE];
    int pattern, pattern_count;
    int offset, extent;
    int number_bytes; /* in the runs */
};

/* The weights are [mass][0, 1 or 2 odd halves][mode]. With r and s for the parities of the sink's and the
 * source's sites, it sums
 *
 *     factors[r][s] conj(sink_r)_ij (source_s)_ij weight(second mass, r + s)_i weight(first mass, r' + s')_j
 *
 * over them and the rows, to [first mass][second mass][frequency][real, imaginary][column]. r' is the other
 * parity where the operator flips it. A part is a second mass and a frequency. */
struct lt_weigh_spectra {
    struct lattask_scalars columns, sink, source, weights;
    int elements; /* LT_BUNDLE */
    int rows, first_row, first_column, modes;
    int masses, extent;
    int sink_flips, source_flips;
    double factors[2][2];
};

/* Sets each of so many totals, from `first` on, to the sum of its LT_BUNDLE columns, or adds that. The totals
 * are the parts. */
struct lt_add_columns {
    struct lattask_scalars totals, columns;
    int elements; /* 1 */
    ptrdiff_t first;
    bool adds;
};

extern const struct lattask_codelet lt_transform_slices_codelet, lt_weigh_spectra_codelet,
    lt_add_columns_codelet;

#endif
