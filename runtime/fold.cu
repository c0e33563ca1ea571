/* One thread block folds one value: a thread takes a plane's blocks, then one a slice's planes, and so on. */
#include "runtime/fold.h"

#include "runtime/gpu_launch.cuh"

#include <lattask/runtime.h>

enum { THREADS = 1024, IN_FLIGHT = 16 };

/* Folds `count` terms, `stride` apart, onto `sum`. A zero changes neither a sum nor a maximum. */
static __device__ double fold_terms(double sum, const double *terms, int count, int stride, bool maximum)
{
#pragma unroll 1
    for (; count > 0; count -= IN_FLIGHT, terms += IN_FLIGHT * stride) {
        double loaded[IN_FLIGHT];
        for (int i = 0; i < IN_FLIGHT; i++)
            loaded[i] = i < count ? terms[i * stride] : 0;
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

static __global__ void __launch_bounds__(THREADS)
    fold(const __grid_constant__ struct lt_launch launch, const struct lt_fold_shape shape)
{
    __shared__ double sums[LATTASK_MAX_EXTENT + 1];
    const struct lt_tile *tile = &launch.tile;
    const struct lt_planes planes = launch.planes;
    const int thread = (int)threadIdx.x, count = (int)gridDim.x, k = (int)blockIdx.x;
    const int depth = planes.z_end - planes.z_begin, pitch = depth | 1; /* odd, for the memory's banks */
    const int at_once = min(THREADS, (LATTASK_MAX_EXTENT + 1) / pitch);
    const bool maximum = lt_is_maximum(shape, k);
    double *totals = (double *)launch.totals + k;
    lt_await_earlier_kernels();
    const double gate = launch.gate != NULL ? *(const double *)launch.gate : 1;

    double slice_sum = 0;
    for (int first = planes.t_begin; first < planes.t_end; first += at_once) {
        const int slices = min(at_once, planes.t_end - first);
        for (int i = thread; i < slices * depth; i += THREADS)
            sums[i / depth * pitch + i % depth] =
                plane_sum(&launch, planes.z_begin + i % depth, first + i / depth, maximum);
        __syncthreads();
        if (launch.totals != NULL && gate != 0 && thread < slices) {
            double *slice = totals + count * (1 + tile->t_origin + first + thread);
            *slice = slice_sum =
                fold_terms(tile->z_origin > 0 ? *slice : 0, sums + thread * pitch, depth, 1, maximum);
        }
        __syncthreads();
    }
    if (launch.totals == NULL || gate == 0 || !lt_is_last_tile(tile))
        return;

    /* Where the slices are all at hand, shared memory spares a trip to the cache. */
    const int slices = tile->dims[LT_T];
    const bool at_hand = slices == planes.t_end - planes.t_begin && slices <= at_once;
    for (int t = thread; t < slices; t += THREADS)
        sums[t] = at_hand ? slice_sum : totals[count * (1 + t)];
    __syncthreads();
    if (thread == 0)
        *totals = fold_terms(0, sums, slices, 1, maximum);
}

void lt_fold_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const unsigned values = (unsigned)lt_fold_count(*(const struct lt_fold_shape *)arguments);
    const void *parameters[] = {launch, arguments};
    lt_gpu_launch((const void *)fold, values, THREADS, parameters, launch->stream);
}
