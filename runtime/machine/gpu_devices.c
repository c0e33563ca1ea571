#include "runtime/machine/gpu_devices.h"

#ifdef LT_HAVE_CUDA

#include "runtime/base/error.h"

#include <starpu.h>

#include <cuda_runtime_api.h>

static _Atomic int lowest_in_use;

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

bool lt_gpu_note_workers(void)
{
    int lowest = -1;
    for (int i = 0; i < (int)starpu_cuda_worker_get_count(); i++) {
        const int gpu = starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, i));
        lowest = lowest < 0 || gpu < lowest ? gpu : lowest;
    }
    lowest_in_use = lowest;
    return lowest > 0;
}

void lt_gpu_shun_unused(void)
{
    int current = 0;
    if (lowest_in_use > 0 && went_well(cudaGetDevice(&current)) && current == 0)
        lt_gpu_select(lowest_in_use);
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

void lt_gpu_copy_between(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes)
{
    lt_gpu_select(to_gpu != LT_HOST ? to_gpu : from_gpu);
    (void)went_well(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
    (void)went_well(cudaStreamSynchronize(cudaStreamPerThread));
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

bool lt_gpu_note_workers(void)
{
    return false;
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

void lt_gpu_copy_between(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes)
{
    (void)to, (void)to_gpu, (void)from, (void)from_gpu, (void)bytes;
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
