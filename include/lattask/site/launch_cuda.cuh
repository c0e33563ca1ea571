/* Runs a site function over a tile on a GPU: a warp takes one part of one block of sites. */
#ifndef LATTASK_SITE_LAUNCH_CUDA_CUH
#define LATTASK_SITE_LAUNCH_CUDA_CUH

#include <lattask/site/access.h>
#include <lattask/site/fold.h>
#include <lattask/site/gpu_launch.cuh>

/* A codelet may set how many thread blocks must fit a multiprocessor at once, which caps its registers. */
#ifndef GPU_RESIDENT_BLOCKS
#define GPU_RESIDENT_BLOCKS 1
#endif

static inline dim3 grid_of(const struct lt_launch *launch, int warps_in_block)
{
    const struct lt_planes *planes = &launch->planes;
    const int warps = launch->tile.blocks * launch->parities * launch->parts,
              slab = 1 << launch->shape.slab_bits;
    return dim3((unsigned)((warps + warps_in_block - 1) / warps_in_block),
                (unsigned)(slab * (planes->t_end - planes->t_begin)),
                (unsigned)((planes->z_end - planes->z_begin + slab - 1) / slab));
}

SITE_FUNCTION unsigned warp_in_plane(void)
{
    return blockIdx.x * (blockDim.x / LT_BLOCK) + threadIdx.x / LT_BLOCK;
}

/* False where that warp of a plane has nothing to do. */
SITE_FUNCTION bool find_site(struct site *site, const struct lt_launch *launch, double *terms, unsigned warp)
{
    const int half_block = (int)(warp / (unsigned)launch->parts);
    site->launch = launch;
    site->part = (int)warp - half_block * launch->parts;
    const int slab_bits = launch->shape.slab_bits;
    site->block.z =
        launch->planes.z_begin + (int)((blockIdx.z << slab_bits) + (blockIdx.y & ((1U << slab_bits) - 1)));
    site->block.t = launch->planes.t_begin + (int)(blockIdx.y >> slab_bits);
    site->block.parity = launch->first_parity + (half_block & (launch->parities - 1));
    site->block.index = half_block >> (launch->parities - 1);
    site->first_lane = (int)(threadIdx.x % LT_BLOCK);
    site->sums = terms;
    locate(site);
    lt_await_earlier_kernels();
    return site->block.index < launch->tile.blocks && site->block.z < launch->planes.z_end &&
           !lt_is_gated_off(launch);
}

SITE_FUNCTION void fold_block(const struct site *site, int sums, int values)
{
    const struct lt_launch *launch = site->launch;
    const ptrdiff_t plane = site->block.z + (ptrdiff_t)site->block.t * launch->tile.z_extent;
    const ptrdiff_t planes = (ptrdiff_t)launch->tile.z_extent * launch->tile.t_extent;
    const int rows = launch->tile.blocks * launch->parities;
    const int row = site->block.index * launch->parities + site->block.parity - launch->first_parity;
    UNROLL
    for (int k = 0; k < values; k++) {
        double term = site->sums[k];
        UNROLL
        for (unsigned half = LT_BLOCK / 2; half > 0; half /= 2)
            term = lt_accumulate(term, __shfl_down_sync(~0U, term, half), k >= sums);
        if (site->first_lane == 0)
            ((double *)launch->block_sums)[((site->part * values + k) * rows + row) * planes + plane] = term;
    }
}

#define SITE_KERNEL(codelet, kernel, function, type, sums, maxima)                                           \
    static __global__ void __launch_bounds__(LT_MAX_WARPS *LT_BLOCK, GPU_RESIDENT_BLOCKS) function##_kernel( \
        const __grid_constant__ struct lt_launch launch, const __grid_constant__ struct type arguments)      \
    {                                                                                                        \
        struct site site;                                                                                    \
        double terms[(sums) + (maxima) + 1] = {};                                                            \
        if (!find_site(&site, &launch, terms, warp_in_plane()))                                              \
            return;                                                                                          \
        function(&arguments, &site);                                                                         \
        if (launch.plane_sums != NULL)                                                                       \
            fold_block(&site, sums, (sums) + (maxima));                                                      \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        const struct lt_fold_shape shape = {launch->parts, sums, maxima};                                    \
        const void *parameters[] = {launch, arguments};                                                      \
        lt_gpu_launch((const void *)function##_kernel, grid_of(launch, launch->shape.warps),                 \
                      launch->shape.warps *LT_BLOCK, parameters, launch->stream);                            \
        if (launch->plane_sums != NULL)                                                                      \
            lt_fold_on_gpu(launch, &shape);                                                                  \
    }

#define SCALAR_KERNEL(kernel, function, type)                                                                \
    static __global__ void function##_kernel(const __grid_constant__ struct type arguments)                  \
    {                                                                                                        \
        lt_await_earlier_kernels();                                                                          \
        function(&arguments);                                                                                \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        lt_gpu_launch((const void *)function##_kernel, 1, 1, &arguments, launch->stream);                    \
    }

#endif
