#include "runtime/gpu_launch.cuh"

static __global__ void do_nothing() {}

extern "C" const void *lt_gpu_sample_kernel(void)
{
    return (const void *)do_nothing;
}

/* Code that was compiled for an older card does not wait, even on a newer one. All kernels are compiled
 * alike, so one answers for the rest. */
static bool kernels_await(const void *kernel)
{
    static thread_local int known_device = -1;
    static thread_local bool await;
    int device = 0;
    cudaFuncAttributes attributes;
    if (cudaGetDevice(&device) == cudaSuccess && device != known_device) {
        await = cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess && attributes.ptxVersion >= 90;
        known_device = device;
    }
    return await;
}

void lt_gpu_launch(const void *kernel, dim3 grid, int threads, const void **parameters, void *stream)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {grid,   dim3((unsigned)threads),        0, (cudaStream_t)stream,
                                       &early, kernels_await(kernel) ? 1U : 0U};
    (void)cudaLaunchKernelExC(&config, kernel,
                              const_cast<void **>(parameters)); /* the task asks for failures */
}
