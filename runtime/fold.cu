#include "runtime/fold.h"

enum { THREADS = 128 };

static __global__ void fold_blocks(const struct lt_launch launch, const struct lt_fold_shape shape)
{
    const int count = lt_fold_count(shape), rows = launch.tile.blocks * launch.parities;
    const ptrdiff_t item = (ptrdiff_t)blockIdx.x * THREADS + threadIdx.x, plane = item / count;
    if (plane >= launch.tile.z_extent * launch.tile.t_extent)
        return;
    const double *blocks = (const double *)launch.block_sums + plane * rows * count;
    ((double *)launch.plane_sums)[item] = lt_fold_rows(shape, 0, blocks, rows, (int)(item % count));
}

static __global__ void fold_tile(const struct lt_launch launch, const struct lt_fold fold)
{
    if (launch.gate != NULL && *(const double *)launch.gate == 0)
        return;
    const int k = (int)blockIdx.x;
    for (int t = (int)threadIdx.x; t < launch.tile.t_extent; t += THREADS)
        lt_fold_slice(&launch, &fold, t, k);
    __syncthreads();
    if (fold.last && threadIdx.x == 0)
        lt_fold_total(&launch, &fold, k);
}

void lt_fold_blocks_on_gpu(const struct lt_launch *launch, struct lt_fold_shape shape)
{
    const ptrdiff_t items = (ptrdiff_t)launch->tile.z_extent * launch->tile.t_extent * lt_fold_count(shape);
    const unsigned grid = (unsigned)((items + THREADS - 1) / THREADS);
    fold_blocks<<<grid, THREADS, 0, (cudaStream_t)launch->stream>>>(*launch, shape);
}

void lt_fold_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_fold *fold = (const struct lt_fold *)arguments;
    const unsigned grid = (unsigned)lt_fold_count(fold->shape);
    fold_tile<<<grid, THREADS, 0, (cudaStream_t)launch->stream>>>(*launch, *fold);
}
