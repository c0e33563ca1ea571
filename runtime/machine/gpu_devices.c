#include "runtime/machine/gpu_devices.h"

#include "runtime/base/error.h"

bool lt_require_gpu(int gpu)
{
    const int count = lt_gpu_count();
    if (gpu < 0 || gpu >= count)
        lt_fail(LATTASK_ERROR_DEVICE, "there is no GPU %d: %s", gpu,
                count == 0 ? lt_gpu_absence() : "CUDA sees fewer");
    return lt_ok();
}

#ifdef LT_HAVE_CUDA

#include <starpu.h>

#include <cuda_runtime_api.h>

/* A failure that is dealt with here must not be found by a later caller, or by the application. */
static bool went_well(cudaError_t error)
{
    if (error != cudaSuccess)
        (void)cudaGetLastError();
    return error == cudaSuccess;
}

int lt_gpu_count(void)
{
    int count = 0;
    return went_well(cudaGetDeviceCount(&count)) ? count : 0;
}

const char *lt_gpu_absence(void)
{
    int count = 0, driver = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (went_well(error) || error == cudaErrorNoDevice || !went_well(cudaDriverGetVersion(&driver)) ||
        driver == 0)
        return "no CUDA device is visible";
    return cudaGetErrorString(error);
}

void lt_gpu_bus_name(int gpu, char name[LT_BUS_NAME_BYTES])
{
    if (!went_well(cudaDeviceGetPCIBusId(name, LT_BUS_NAME_BYTES, gpu)))
        name[0] = '\0';
}

static bool has_code_for(int gpu)
{
    struct cudaFuncAttributes attributes;
    const cudaError_t error = cudaFuncGetAttributes(&attributes, lt_gpu_sample_kernel());
    if (went_well(error))
        return true;
    struct cudaDeviceProp card = {0};
    (void)went_well(cudaGetDeviceProperties(&card, gpu));
    lt_fail(LATTASK_ERROR_DEVICE,
            "GPU %d (%s) cannot run this build's kernels: %s. Build lattask with "
            "-DCMAKE_CUDA_ARCHITECTURES=%d%d, or use the CPUs alone",
            gpu, card.name, cudaGetErrorString(error), card.major, card.minor);
    return false;
}

bool lt_gpu_open(int gpu)
{
    void *memory = NULL;
    cudaError_t error = cudaSetDevice(gpu);
    if (error == cudaSuccess)
        error = cudaMalloc(&memory, 1);
    if (!went_well(error)) {
        lt_fail(LATTASK_ERROR_DEVICE,
                "GPU %d cannot be used: %s. Name another in CUDA_VISIBLE_DEVICES, or use the CPUs alone", gpu,
                cudaGetErrorString(error));
        return false;
    }
    (void)cudaFree(memory);
    return has_code_for(gpu);
}

void lt_gpu_select(int gpu)
{
    (void)went_well(cudaSetDevice(gpu));
}

void lt_gpu_shun_unused(void)
{
    int current = 0;
    if (starpu_cuda_worker_get_count() > 0 && starpu_worker_get_by_devid(STARPU_CUDA_WORKER, 0) < 0 &&
        went_well(cudaGetDevice(&current)) && current == 0)
        lt_gpu_select(starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0)));
}

void *lt_gpu_allocate(int gpu, size_t bytes)
{
    void *memory = NULL;
    if (gpu == LT_HOST)
        return went_well(cudaHostAlloc(&memory, bytes, cudaHostAllocPortable)) ? memory : NULL;
    lt_gpu_select(gpu);
    return went_well(cudaMalloc(&memory, bytes)) ? memory : NULL;
}

void lt_gpu_free(int gpu, void *memory)
{
    if (gpu != LT_HOST)
        lt_gpu_select(gpu);
    (void)went_well(gpu == LT_HOST ? cudaFreeHost(memory) : cudaFree(memory));
}

const char *lt_gpu_transfer(int gpu, void *to, const void *from, size_t bytes)
{
    cudaError_t error = cudaSetDevice(gpu);
    if (error == cudaSuccess)
        error = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(cudaStreamPerThread);
    return went_well(error) ? NULL : cudaGetErrorString(error);
}

const char *lt_gpu_wait(int gpu, enum lt_streams streams)
{
    cudaError_t error = cudaSetDevice(gpu);
    if (error == cudaSuccess)
        error = streams == LT_ALL_STREAMS ? cudaDeviceSynchronize() : cudaStreamSynchronize(NULL);
    return went_well(error) ? NULL : cudaGetErrorString(error);
}

bool lt_gpu_join_peer(int gpu, int peer)
{
    lt_gpu_select(gpu);
    return went_well(cudaDeviceEnablePeerAccess(peer, 0));
}

void lt_gpu_leave_peer(int gpu, int peer)
{
    lt_gpu_select(gpu);
    (void)went_well(cudaDeviceDisablePeerAccess(peer));
}

#else

int lt_gpu_count(void)
{
    return 0;
}

const char *lt_gpu_absence(void)
{
    return "this build of lattask has no CUDA";
}

void lt_gpu_bus_name(int gpu, char name[LT_BUS_NAME_BYTES])
{
    (void)gpu;
    name[0] = '\0';
}

bool lt_gpu_open(int gpu)
{
    (void)gpu;
    return false;
}

void lt_gpu_select(int gpu)
{
    (void)gpu;
}

void lt_gpu_shun_unused(void) {}

void *lt_gpu_allocate(int gpu, size_t bytes)
{
    (void)gpu, (void)bytes;
    return NULL;
}

void lt_gpu_free(int gpu, void *memory)
{
    (void)gpu, (void)memory;
}

const char *lt_gpu_transfer(int gpu, void *to, const void *from, size_t bytes)
{
    (void)gpu, (void)to, (void)from, (void)bytes;
    return lt_gpu_absence();
}

const char *lt_gpu_wait(int gpu, enum lt_streams streams)
{
    (void)gpu, (void)streams;
    return lt_gpu_absence();
}

bool lt_gpu_join_peer(int gpu, int peer)
{
    (void)gpu, (void)peer;
    return false;
}

void lt_gpu_leave_peer(int gpu, int peer)
{
    (void)gpu, (void)peer;
}

#endif
