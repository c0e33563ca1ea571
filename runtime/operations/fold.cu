/* A warp folds one value over one time slice, a plane in each lane. The last warp to finish folds the slices.
 */
#include <lattask/site/fold.h>

#include <lattask/site/gpu_launch.cuh>

#include <starpu.h>

#include <cuda/atomic>

enum { LANES = 32, IN_FLIGHT = 32, WIDE = 64 };

/* Each worker has its own stream, and so its own count. */
static __device__ unsigned finished_warps[STARPU_NMAXWORKERS];

/* Folds `count` terms, `stride` apart, onto `sum`. A zero changes neither a sum nor a maximum. */
static __device__ double fold_terms(double sum, const double *terms, int count, int stride, bool maximum)
{
#pragma unroll 1
    for (; count > 0; count -= IN_FLIGHT, terms += (ptrdiff_t)IN_FLIGHT * stride) {
        double loaded[IN_FLIGHT];
        for (int i = 0; i < IN_FLIGHT; i++)
            loaded[i] = i < count ? terms[(ptrdiff_t)i * stride] : 0;
        if (maximum)
            for (int i = 0; i < IN_FLIGHT; i++)
                sum = lt_accumulate(sum, loaded[i], true);
        else
            for (int i = 0; i < IN_FLIGHT; i++)
                sum += loaded[i];
    }
    return sum;
}

static __device__ double plane_sum(const struct lt_launch *launch, int z, int t, bool maximum)
{
    const int plane = z + t * launch->tile.z_extent, planes = launch->tile.z_extent * launch->tile.t_extent;
    const int rows = launch->tile.blocks * launch->parities;
    double *sum = (double *)launch->plane_sums + (ptrdiff_t)plane * gridDim.x + blockIdx.x;
    if (launch->block_sums == NULL)
        return *sum;
    const double *blocks = (const double *)launch->block_sums + (ptrdiff_t)planes * rows * blockIdx.x + plane;
    return *sum = fold_terms(0, blocks, rows, planes, maximum);
}

static __device__ bool finishes_last(int worker)
{
    bool last = false;
    if (threadIdx.x == 0) {
        cuda::atomic_ref<unsigned, cuda::thread_scope_device> finished(finished_warps[worker]);
        last = finished.fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x * gridDim.y - 1;
        if (last)
            finished.store(0, cuda::memory_order_relaxed);
    }
    __syncwarp();
    return __any_sync(~0U, last);
}

static __global__ void fold(const __grid_constant__ struct lt_launch launch, const struct lt_fold_shape shape,
                            int worker)
{
    __shared__ double plane_sums[LANES];
    const struct lt_tile *tile = &launch.tile;
    const int lane = (int)threadIdx.x, count = (int)gridDim.x, t = launch.planes.t_begin + (int)blockIdx.y;
    const bool maximum = lt_is_maximum(shape, (int)blockIdx.x);
    double *totals = (double *)launch.totals;
    const int slice = count * (1 + tile->t_origin + t) + (int)blockIdx.x;
    lt_await_earlier_kernels();
    const double gate = launch.gate != NULL ? *(const double *)launch.gate : 1; /* read beside the sums */

    double sum = totals != NULL && tile->z_origin > 0 ? totals[slice] : 0;
    for (int z = launch.planes.z_begin; z < launch.planes.z_end; z += LANES) {
        plane_sums[lane] = z + lane < launch.planes.z_end ? plane_sum(&launch, z + lane, t, maximum) : 0;
        __syncwarp();
        sum = fold_terms(sum, plane_sums, LANES, 1, maximum);
        __syncwarp();
    }
    if (totals == NULL || gate == 0)
        return;
    if (lane == 0)
        totals[slice] = sum;
    if (lt_is_last_tile(tile) && finishes_last(worker))
        for (int k = lane; k < count; k += LANES)
            totals[k] = fold_terms(0, totals + count + k, tile->dims[LT_T], count, lt_is_maximum(shape, k));
}

/* For many values whose planes are summed already. A thread folds one over a time slice or, for `all_slices`,
 * over those. */
static __global__ void fold_wide(const __grid_constant__ struct lt_launch launch,
                                 const struct lt_fold_shape shape, bool all_slices)
{
    const struct lt_tile *tile = &launch.tile;
    const int count = lt_fold_count(shape), k = (int)(blockIdx.x * blockDim.x + threadIdx.x),
              t = (int)blockIdx.y;
    lt_await_earlier_kernels();
    if (k >= count || lt_is_gated_off(&launch))
        return;
    double *total = (double *)launch.totals + k, *slice = total + (ptrdiff_t)count * (1 + tile->t_origin + t);
    const double *planes = (const double *)launch.plane_sums + (ptrdiff_t)count * t * tile->z_extent + k;
    if (all_slices)
        *total = fold_terms(0, total + count, tile->dims[LT_T], count, lt_is_maximum(shape, k));
    else
        *slice = fold_terms(tile->z_origin > 0 ? *slice : 0, planes, tile->z_extent, count,
                            lt_is_maximum(shape, k));
}

static void launch_wide(const struct lt_launch *launch, const struct lt_fold_shape *shape, bool all_slices)
{
    const dim3 grid((unsigned)(lt_fold_count(*shape) + WIDE - 1) / WIDE,
                    all_slices ? 1 : (unsigned)launch->tile.t_extent);
    const void *parameters[] = {launch, shape, &all_slices};
    lt_gpu_launch((const void *)fold_wide, grid, WIDE, parameters, launch->stream);
}

void lt_fold_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const struct lt_fold_shape *shape = (const struct lt_fold_shape *)arguments;
    if (launch->block_sums == NULL && lt_fold_count(*shape) >= WIDE) {
        launch_wide(launch, shape, false);
        if (lt_is_last_tile(&launch->tile))
            launch_wide(launch, shape, true);
        return;
    }
    const dim3 grid((unsigned)lt_fold_count(*shape),
                    (unsigned)(launch->planes.t_end - launch->planes.t_begin));
    const int worker = starpu_worker_get_id();
    const void *parameters[] = {launch, arguments, &worker};
    lt_gpu_launch((const void *)fold, grid, LANES, parameters, launch->stream);
}
