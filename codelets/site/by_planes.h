/* For a codelet with so many sums that a number for each block would outweigh its fields.
 *
 *     PLANE_CODELET(name, type, OPERANDS(...), SUMS(n))
 *
 * calls `name_plane` once for each x-y plane and part, on a GPU with a warp. Its site is at the plane's first
 * block, and it sets all of `site->sums`. Submit it with `by_planes`. */
#ifndef LT_CODELETS_SITE_BY_PLANES_H
#define LT_CODELETS_SITE_BY_PLANES_H

#include <lattask/site/define.h>

SITE_FUNCTION struct site plane_site(const struct lt_launch *launch, int z, int t, int part, int sums)
{
    const ptrdiff_t plane = z + (ptrdiff_t)t * launch->tile.z_extent;
    struct site site;
    memset(&site, 0, sizeof site);
    site.launch = launch;
    site.block.z = z;
    site.block.t = t;
    site.block.parity = launch->first_parity;
    site.part = part;
    site.sums = (double *)launch->plane_sums + (plane * launch->parts + part) * sums;
    return site;
}

#ifdef __CUDACC__

#define PLANE_KERNEL(codelet, kernel, function, type, sums, maxima)                                          \
    static __global__ void __launch_bounds__(LT_MAX_WARPS *LT_BLOCK, GPU_RESIDENT_BLOCKS) function##_kernel( \
        const __grid_constant__ struct lt_launch launch, const __grid_constant__ struct type arguments)      \
    {                                                                                                        \
        struct site site = plane_site(&launch, launch.planes.z_begin + (int)blockIdx.y,                      \
                                      launch.planes.t_begin + (int)blockIdx.z, (int)warp_in_plane(), sums);  \
        site.first_lane = (int)(threadIdx.x % LT_BLOCK);                                                     \
        lt_await_earlier_kernels();                                                                          \
        if (site.part < launch.parts && !lt_is_gated_off(&launch))                                           \
            function(&arguments, &site);                                                                     \
    }                                                                                                        \
    extern "C" void kernel(const struct lt_launch *launch, const void *arguments)                            \
    {                                                                                                        \
        const struct lt_fold_shape shape = {launch->parts, sums, 0};                                         \
        const struct lt_planes planes = launch->planes;                                                      \
        const dim3 grid((unsigned)(launch->parts + LT_MAX_WARPS - 1) / LT_MAX_WARPS,                         \
                        (unsigned)(planes.z_end - planes.z_begin),                                           \
                        (unsigned)(planes.t_end - planes.t_begin));                                          \
        const void *parameters[] = {launch, arguments};                                                      \
        lt_gpu_launch((const void *)function##_kernel, grid, LT_MAX_WARPS *LT_BLOCK, parameters,             \
                      launch->stream);                                                                       \
        if (launch->totals != NULL)                                                                          \
            lt_fold_on_gpu(launch, &shape);                                                                  \
    }

#else

SITE_FUNCTION void run_planes(const struct lattask_codelet *codelet, const struct lt_launch *launch,
                              const void *arguments, site_function *function, int sums)
{
    (void)codelet;
    if (lt_is_gated_off(launch))
        return;
    for (int t = launch->planes.t_begin; t < launch->planes.t_end; t++) {
        for (int z = launch->planes.z_begin; z < launch->planes.z_end; z++) {
            for (int part = 0; part < launch->parts; part++) {
                struct site site = plane_site(launch, z, t, part, sums);
                LT_IF_CHECKED(site.codelet = codelet; site.arguments = arguments;)
                function(arguments, &site);
            }
        }
    }
    if (launch->totals != NULL)
        lt_fold_on_cpu(launch, &(struct lt_fold_shape){launch->parts, sums, 0});
}

#define PLANE_KERNEL(codelet, kernel, function, type, sums, maxima)                                          \
    SITE_FUNCTION void function##_untyped(const void *arguments, const struct site *site)                    \
    {                                                                                                        \
        function((const struct type *)arguments, site);                                                      \
    }                                                                                                        \
    void kernel(const struct lt_launch *launch, const void *arguments)                                       \
    {                                                                                                        \
        run_planes(&(codelet), launch, arguments, function##_untyped, sums);                                 \
    }

#endif

#define PLANE_CODELET(name, type, operand_list, sum_count)                                                   \
    LT_LAUNCHED_BY(PLANE_KERNEL, name##_plane, name, type, operand_list, sum_count, MAXIMA(0))

#endif
