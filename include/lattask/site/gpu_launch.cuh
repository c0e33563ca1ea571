/* Launches kernels so that each is set up while the one before still runs, on GPUs that can. That hides most
 * of the gaps between a solver's many short kernels. */
#ifndef LATTASK_SITE_GPU_LAUNCH_CUH
#define LATTASK_SITE_GPU_LAUNCH_CUH

/* Every thread of such a kernel calls this before it touches memory or returns. */
static __device__ __forceinline__ void lt_await_earlier_kernels(void)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); /* first, so that a chain of short kernels is all set up */
    cudaGridDependencySynchronize();
#endif
}

extern "C" void lt_gpu_launch(const void *kernel, dim3 grid, int threads, const void **parameters,
                              void *stream);

#endif
