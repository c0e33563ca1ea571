#include <lattask/site/fold.h>

#include <string.h>

/* Folds so many consecutive rows of values onto `sums`. */
static void fold_rows(struct lt_fold_shape shape, double *sums, const double *rows, int count)
{
    const int values = lt_fold_count(shape);
    for (int row = 0; row < count; row++, rows += values) {
        for (int k = 0; shape.maxima == 0 && k < values; k++)
            sums[k] += rows[k];
        for (int k = 0; shape.maxima > 0 && k < values; k++)
            sums[k] = lt_accumulate(sums[k], rows[k], lt_is_maximum(shape, k));
    }
}

void lt_fold_on_cpu(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_fold_shape shape = *(const struct lt_fold_shape *)arguments;
    const struct lt_tile *tile = &launch->tile;
    const ptrdiff_t count = lt_fold_count(shape);
    double *totals = launch->totals;
    if (lt_is_gated_off(launch))
        return;
    for (int t = 0; t < tile->t_extent; t++) {
        double *slice = totals + count * (1 + tile->t_origin + t);
        if (tile->z_origin == 0)
            memset(slice, 0, (size_t)count * sizeof *slice);
        fold_rows(shape, slice, (const double *)launch->plane_sums + count * t * tile->z_extent,
                  tile->z_extent);
    }
    if (lt_is_last_tile(tile)) {
        memset(totals, 0, (size_t)count * sizeof *totals);
        fold_rows(shape, totals, totals + count, tile->dims[LT_T]);
    }
}
