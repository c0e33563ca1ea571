/* The order of every sum over sites, which makes its bits independent of who computes it.
 *
 * In double precision: a halving tree over each block's 32 sites; then, one after another, a plane's blocks
 * (the two parities of each in turn), a time slice's planes, and the slices. */
#ifndef LT_RUNTIME_FOLD_H
#define LT_RUNTIME_FOLD_H

#include "runtime/codelet.h"

#ifdef __CUDACC__
#define LT_SHARED_FUNCTION static __host__ __device__ __forceinline__
extern "C" {
#else
#define LT_SHARED_FUNCTION static inline
#endif

/* Each part has `sums` sums and then `maxima` maxima. */
struct lt_fold_shape {
    int parts;
    int sums;
    int maxima;
};

/* Folds one tile's plane sums into its time slices, and after the last tile the slices into the totals. */
struct lt_fold {
    struct lt_fold_shape shape;
    void *values; /* doubles: the totals, then [t][part][sum] */
    bool last;
};

LT_SHARED_FUNCTION double lt_accumulate(double a, double b, bool maximum)
{
    return maximum ? (b > a ? b : a) : a + b;
}

LT_SHARED_FUNCTION int lt_fold_count(struct lt_fold_shape shape)
{
    return shape.parts * (shape.sums + shape.maxima);
}

/* Folds value `k` of `rows` consecutive rows onto `start`. */
LT_SHARED_FUNCTION double lt_fold_rows(struct lt_fold_shape shape, double start, const double *first_row,
                                       int rows, int k)
{
    const bool maximum = k % (shape.sums + shape.maxima) >= shape.sums;
    const ptrdiff_t count = lt_fold_count(shape);
#ifdef __CUDA_ARCH__
#pragma unroll 16
#endif
    for (int row = 0; row < rows; row++)
        start = lt_accumulate(start, first_row[row * count + k], maximum);
    return start;
}

LT_SHARED_FUNCTION void lt_fold_slice(const struct lt_launch *launch, const struct lt_fold *fold, int t,
                                      int k)
{
    const struct lt_tile *tile = &launch->tile;
    const ptrdiff_t count = lt_fold_count(fold->shape);
    const double *planes = (const double *)launch->plane_sums + count * t * tile->z_extent;
    double *slice = (double *)fold->values + count * (1 + tile->t_origin + t) + k;
    *slice = lt_fold_rows(fold->shape, tile->z_origin == 0 ? 0 : *slice, planes, tile->z_extent, k);
}

LT_SHARED_FUNCTION void lt_fold_total(const struct lt_launch *launch, const struct lt_fold *fold, int k)
{
    double *totals = (double *)fold->values;
    totals[k] = lt_fold_rows(fold->shape, 0, totals + lt_fold_count(fold->shape), launch->tile.dims[LT_T], k);
}

lt_kernel lt_fold_on_cpu, lt_fold_on_gpu;

/* Follows a GPU kernel that has left its block sums. */
void lt_fold_blocks_on_gpu(const struct lt_launch *launch, struct lt_fold_shape shape);

#ifdef __CUDACC__
}
#endif

#endif
