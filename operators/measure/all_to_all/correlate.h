/* Turns one block of meson fields, on all slices, into its part of the correlators. */
#ifndef LT_OPERATORS_MEASURE_ALL_TO_ALL_CORRELATE_H
#define LT_OPERATORS_MEASURE_ALL_TO_ALL_CORRELATE_H

#include "operators/measure/all_to_all/windows.h"

struct lt_block {
    const struct lt_all_to_all *all;
    const struct lt_pass_plan *plan;
    const struct lt_windows *windows;
    int row, column;           /* the bundles of modes */
    struct lt_buffer **fields; /* [product][run] */
};

/* A column's first block sets its `totals`, and the others add to them. */
void lt_correlate_block(const struct lt_block *block, struct lt_buffer *totals);

#endif
