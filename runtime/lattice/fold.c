#include <lattask/site/fold.h>

/* Folds value `k` of `rows` consecutive rows onto `start`. */
static double fold_rows(struct lt_fold_shape shape, double start, const double *first_row, int rows, int k)
{
    for (ptrdiff_t row = 0; row < rows; row++)
        start = lt_accumulate(start, first_row[row * lt_fold_count(shape) + k], lt_is_maximum(shape, k));
    return start;
}

void lt_fold_on_cpu(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_fold_shape shape = *(const struct lt_fold_shape *)arguments;
    const struct lt_tile *tile = &launch->tile;
    const ptrdiff_t count = lt_fold_count(shape);
    double *totals = launch->totals;
    if (launch->gate != NULL && *(const double *)launch->gate == 0)
        return;
    for (int k = 0; k < count; k++) {
        for (int t = 0; t < tile->t_extent; t++) {
            const double *planes = (const double *)launch->plane_sums + count * t * tile->z_extent;
            double *slice = totals + count * (1 + tile->t_origin + t) + k;
            *slice = fold_rows(shape, tile->z_origin == 0 ? 0 : *slice, planes, tile->z_extent, k);
        }
        if (lt_is_last_tile(tile))
            totals[k] = fold_rows(shape, 0, totals + count, tile->dims[LT_T], k);
    }
}
