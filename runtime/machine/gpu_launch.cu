#include <lattask/site/gpu_launch.cuh>

#include <starpu.h>

static __global__ void do_nothing() {}

extern "C" const void *lt_gpu_sample_kernel(void)
{
    return (const void *)do_nothing;
}

/* Kernels that were launched early wait on the GPU. Where several streams have such kernels, among CUDA
 * graphs that come and go, an H100 now and then never wakes them. */
static bool has_one_stream(int device)
{
    int workers[STARPU_NMAXWORKERS];
    return starpu_worker_get_stream_workerids((unsigned)device, workers, STARPU_CUDA_WORKER) == 1;
}

/* Code that was compiled for an older card does not wait, even on a newer one. */
static bool kernels_await(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, lt_gpu_sample_kernel()) == cudaSuccess &&
           attributes.ptxVersion >= 90;
}

static bool may_launch_early(void)
{
    static thread_local int known_device = -1;
    static thread_local bool may;
    int device = 0;
    if (cudaGetDevice(&device) == cudaSuccess && device != known_device) {
        may = has_one_stream(device) && kernels_await();
        known_device = device;
    }
    return may;
}

extern "C" void lt_gpu_launch(const void *kernel, dim3 grid, int threads, const void **parameters,
                              void *stream)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {grid,   dim3((unsigned)threads),     0, (cudaStream_t)stream,
                                       &early, may_launch_early() ? 1U : 0U};
    (void)cudaLaunchKernelExC(&config, kernel,
                              const_cast<void **>(parameters)); /* the task asks for failures */
}
