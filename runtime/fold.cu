#include "runtime/fold.h"

#include "runtime/gpu_launch.cuh"

enum { THREADS = 128 };

static __global__ void fold_blocks(const struct lt_launch launch, const struct lt_fold_shape shape)
{
    const struct lt_planes planes = launch.planes;
    const int count = lt_fold_count(shape), rows = launch.tile.blocks * launch.parities;
    const int item = (int)(blockIdx.x * THREADS + threadIdx.x), z = planes.z_begin + item / count,
              k = item % count;
    const ptrdiff_t plane = z + (ptrdiff_t)(planes.t_begin + (int)blockIdx.y) * launch.tile.z_extent;
    lt_await_earlier_kernels();
    if (z < planes.z_end)
        ((double *)launch.plane_sums)[plane * count + k] =
            lt_fold_rows(shape, 0, (const double *)launch.block_sums + plane * rows * count, rows, k);
}

static __global__ void fold_tile(const struct lt_launch launch, const struct lt_fold fold)
{
    lt_await_earlier_kernels();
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
    const struct lt_planes planes = launch->planes;
    const int items = (planes.z_end - planes.z_begin) * lt_fold_count(shape);
    const dim3 grid((unsigned)((items + THREADS - 1) / THREADS), (unsigned)(planes.t_end - planes.t_begin));
    const void *parameters[] = {launch, &shape};
    lt_gpu_launch((const void *)fold_blocks, grid, THREADS, parameters, launch->stream);
}

void lt_fold_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const unsigned grid = (unsigned)lt_fold_count(((const struct lt_fold *)arguments)->shape);
    const void *parameters[] = {launch, arguments};
    lt_gpu_launch((const void *)fold_tile, grid, THREADS, parameters, launch->stream);
}
