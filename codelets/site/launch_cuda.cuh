/* Runs a site function over a tile on a GPU: a warp takes one part of one block of sites. */
#ifndef LT_CODELETS_SITE_LAUNCH_CUDA_CUH
#define LT_CODELETS_SITE_LAUNCH_CUDA_CUH

#include "codelets/site/access.h"
#include "runtime/fold.h"

#ifndef GPU_WARPS
#define GPU_WARPS 4
#endif

/* A codelet may set how many thread blocks must fit a multiprocessor at once, which caps its registers. */
#ifndef GPU_RESIDENT_BLOCKS
#define GPU_RESIDENT_BLOCKS 1
#endif

/* Planes go through all t in slabs this thick along z, so that a neighbour in t is still in the L2 cache. */
#ifndef GPU_SLAB
#define GPU_SLAB 8
#endif

static inline dim3 grid_of(const struct lt_launch *launch)
{
    const int warps = launch->tile.blocks * launch->parities * launch->parts;
    return dim3((unsigned)((warps + GPU_WARPS - 1) / GPU_WARPS),
                (unsigned)(GPU_SLAB * (launch->t_end - launch->t_begin)),
                (unsigned)((launch->tile.z_extent + GPU_SLAB - 1) / GPU_SLAB));
}

SITE_FUNCTION unsigned warp_in_plane(void)
{
    return blockIdx.x * GPU_WARPS + threadIdx.x / LT_BLOCK;
}

/* False where this warp has nothing to do. */
SITE_FUNCTION bool find_site(struct site *site, const struct lt_launch *launch, double *terms)
{
    const int half_block = (int)(warp_in_plane() / (unsigned)launch->parts);
    site->launch = launch;
    site->part = (int)warp_in_plane() - half_block * launch->parts;
    site->block.z = (int)(blockIdx.z * GPU_SLAB + blockIdx.y % GPU_SLAB);
    site->block.t = launch->t_begin + (int)(blockIdx.y / GPU_SLAB);
    site->block.parity = launch->first_parity + (half_block & (launch->parities - 1));
    site->block.index = half_block >> (launch->parities - 1);
    site->first_lane = (int)(threadIdx.x % LT_BLOCK);
    site->sums = terms;
    locate(site);
    return site->block.index < launch->tile.blocks && site->block.z < launch->tile.z_extent &&
           (launch->gate == NULL || __ldg((const double *)launch->gate) != 0);
}

SITE_FUNCTION void fold_block(const struct site *site, int sums, int values)
{
    const struct lt_launch *launch = site->launch;
    const ptrdiff_t plane = site->block.z + (ptrdiff_t)site->block.t * launch->tile.z_extent;
    const ptrdiff_t warp = plane * (launch->tile.blocks * launch->parities * launch->parts) + warp_in_plane();
    UNROLL
    for (int k = 0; k < values; k++) {
        double term = site->sums[k];
        UNROLL
        for (unsigned half = LT_BLOCK / 2; half > 0; half /= 2)
            term = lt_accumulate(term, __shfl_down_sync(~0U, term, half), k >= sums);
        if (site->first_lane == 0)
            ((double *)launch->block_sums)[warp * values + k] = term;
    }
}

#define SITE_KERNEL(kernel, function, type, sums, maxima)                                                    \
    static __global__ void __launch_bounds__(GPU_WARPS *LT_BLOCK, GPU_RESIDENT_BLOCKS) function##_kernel(    \
        const __grid_constant__ struct lt_launch launch, const __grid_constant__ struct type arguments)      \
    {                                                                                                        \
        struct site site;                                                                                    \
        double terms[(sums) + (maxima) + 1];                                                                 \
        if (!find_site(&site, &launch, terms))                                                               \
            return;                                                                                          \
        function(&arguments, &site);                                                                         \
        if (launch.plane_sums != NULL)                                                                       \
            fold_block(&site, sums, (sums) + (maxima));                                                      \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        const struct lt_fold_shape shape = {launch->parts, sums, maxima};                                    \
        function##_kernel<<<grid_of(launch), GPU_WARPS * LT_BLOCK, 0, (cudaStream_t)launch->stream>>>(       \
            *launch, *(const struct type *)arguments);                                                       \
        if (launch->plane_sums != NULL)                                                                      \
            lt_fold_blocks_on_gpu(launch, shape);                                                            \
    }

#define SCALAR_KERNEL(kernel, function, type)                                                                \
    static __global__ void function##_kernel(const __grid_constant__ struct type arguments)                  \
    {                                                                                                        \
        function(&arguments);                                                                                \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        function##_kernel<<<1, 1, 0, (cudaStream_t)launch->stream>>>(*(const struct type *)arguments);       \
    }

#endif
