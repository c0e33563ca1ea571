/* One thread block folds one value: a warp takes a time slice, and a lane a plane. */
#include "runtime/fold.h"

#include "runtime/gpu_launch.cuh"

enum { LANES = 32, WARPS = 32 };

/* Folds the terms of the first `count` lanes onto `start`, in order. */
static __device__ double fold_lanes(double start, double term, int count, bool maximum)
{
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        const double next = __shfl_sync(~0U, term, lane);
        start = lane < count ? lt_accumulate(start, next, maximum) : start;
    }
    return start;
}

static __device__ double plane_sum(const struct lt_launch *launch, ptrdiff_t plane, bool maximum)
{
    double *stored = (double *)launch->plane_sums + plane * gridDim.x + blockIdx.x;
    if (launch->block_sums == NULL)
        return *stored;
    const int rows = launch->tile.blocks * launch->parities;
    const ptrdiff_t planes = (ptrdiff_t)launch->tile.z_extent * launch->tile.t_extent;
    const double *first = (const double *)launch->block_sums + planes * rows * blockIdx.x + plane;
    double sum = 0;
#pragma unroll 16
    for (int row = 0; row < rows; row++)
        sum = lt_accumulate(sum, first[row * planes], maximum);
    *stored = sum;
    return sum;
}

static __global__ void __launch_bounds__(LANES *WARPS)
    fold(const __grid_constant__ struct lt_launch launch, const struct lt_fold_shape shape)
{
    const struct lt_tile *tile = &launch.tile;
    const struct lt_planes planes = launch.planes;
    const int lane = (int)threadIdx.x % LANES, warp = (int)threadIdx.x / LANES;
    const ptrdiff_t count = gridDim.x, k = blockIdx.x;
    const bool maximum = lt_is_maximum(shape, (int)k);
    double *totals = (double *)launch.totals;
    lt_await_earlier_kernels();
    /* The gate is read beside the sums, and so costs no wait of its own. */
    const bool wanted = totals != NULL && (launch.gate == NULL || *(const double *)launch.gate != 0);

    for (int t = planes.t_begin + warp; t < planes.t_end; t += WARPS) {
        const ptrdiff_t slice = count * (1 + tile->t_origin + t) + k;
        double sum = totals != NULL && tile->z_origin > 0 ? totals[slice] : 0;
        for (int z = planes.z_begin; z < planes.z_end; z += LANES) {
            const ptrdiff_t plane = z + lane + (ptrdiff_t)t * tile->z_extent;
            const double term = z + lane < planes.z_end ? plane_sum(&launch, plane, maximum) : 0;
            sum = fold_lanes(sum, term, planes.z_end - z, maximum);
        }
        if (wanted && lane == 0)
            totals[slice] = sum;
    }
    __syncthreads();
    if (!wanted || warp > 0 || !lt_is_last_tile(tile))
        return;
    const int slices = tile->dims[LT_T];
    double total = 0;
    for (int t = 0; t < slices; t += LANES)
        total = fold_lanes(total, t + lane < slices ? totals[count * (1 + t + lane) + k] : 0, slices - t,
                           maximum);
    if (lane == 0)
        totals[k] = total;
}

void lt_fold_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const unsigned values = (unsigned)lt_fold_count(*(const struct lt_fold_shape *)arguments);
    const void *parameters[] = {launch, arguments};
    lt_gpu_launch((const void *)fold, values, LANES * WARPS, parameters, launch->stream);
}
