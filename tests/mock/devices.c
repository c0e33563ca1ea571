/* The mock's GPUs and their memory. */
#include "tests/mock/mock.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

/* A GPU's pointer is the host's, with one more than the GPU's number in bits that no address has. */
enum { TAG_SHIFT = 48, ALIGNMENT = 256 };

static const size_t capacity = (size_t)80 << 30;

struct mock_counts mock_counts;

static _Thread_local int current;
static _Thread_local cudaError_t last_error;

void mock_forbid(const char *what)
{
    fprintf(stderr, "mock CUDA: %s\n", what);
    abort();
}

int mock_setting(const char *name, int fallback)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : fallback;
}

/* The settings are read early, since lattask changes the environment while StarPU's threads start. */
static int gpu_count, busy_gpu, gpu_without_code;

cudaError_t cudaGetDeviceCount(int *count)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *count = gpu_count = visible && visible[0] == '\0' ? 0 : mock_setting("MOCK_GPUS", 1);
    busy_gpu = mock_setting("MOCK_BUSY", -1);
    gpu_without_code = mock_setting("MOCK_NO_CODE", -1);
    return mock_return(*count > 0 ? cudaSuccess : cudaErrorNoDevice);
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("MOCK_REPORT");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    const struct mock_counts *counts = &mock_counts;
    fprintf(file,
            "{\"opened\": %" PRIu32 ", \"computed\": %" PRIu32 ", \"bytes_to_host\": %" PRId64
            ", \"bytes_from_host\": %" PRId64 ", \"bytes_between_gpus\": %" PRId64
            ", \"graph_launches\": %" PRId64 ", \"early_launches\": %" PRId64 ", \"gpu_messages\": %" PRId64
            "}\n",
            counts->opened, counts->computed, counts->bytes_to_host, counts->bytes_from_host,
            counts->bytes_between_gpus, counts->graph_launches, counts->early_launches, counts->gpu_messages);
    fclose(file);
}

cudaError_t mock_return(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

int mock_current_gpu(void)
{
    if (current == busy_gpu)
        mock_forbid("a call on a GPU that another job has");
    mock_counts.opened |= UINT32_C(1) << current;
    return current;
}

cudaError_t cudaSetDevice(int device)
{
    if (device < 0 || device >= gpu_count)
        return mock_return(cudaErrorInvalidDevice);
    if (device == busy_gpu)
        return mock_return(cudaErrorDevicesUnavailable);
    current = device;
    mock_current_gpu();
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    mock_forbid("a reset, which frees the application's memory too");
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){.name = "mock GPU",
                                    .totalGlobalMem = capacity,
                                    .major = 8,
                                    .minor = 6,
                                    .concurrentKernels = 1,
                                    .pciBusID = 1 + device};
    return cudaSuccess;
}

/* An H100's, so that the cost model decides as it would there. */
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    static const int values[cudaDevAttrMax] = {[cudaDevAttrMemoryClockRate] = 2619000,
                                               [cudaDevAttrGlobalMemoryBusWidth] = 5120,
                                               [cudaDevAttrClockRate] = 1980000,
                                               [cudaDevAttrMultiProcessorCount] = 132,
                                               [cudaDevAttrSingleToDoublePrecisionPerfRatio] = 2};
    (void)device;
    *value = values[attr];
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *pciBusId, int len, int device)
{
    snprintf(pciBusId, (size_t)len, "0000:%02X:00.0", 1U + (unsigned)device);
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    (void)func;
    *attr = (struct cudaFuncAttributes){.ptxVersion = 90};
    return mock_return(mock_current_gpu() == gpu_without_code ? cudaErrorUnsupportedPtxVersion : cudaSuccess);
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    (void)flags;
    mock_counts.opened |= UINT32_C(1) << peerDevice | UINT32_C(1) << mock_current_gpu();
    return cudaSuccess;
}

cudaError_t cudaDeviceDisablePeerAccess(int peerDevice)
{
    return cudaDeviceEnablePeerAccess(peerDevice, 0);
}

int mock_gpu_of(const void *pointer)
{
    return (int)((uintptr_t)pointer >> TAG_SHIFT) - 1;
}

static void *tagged(const void *pointer, int gpu)
{
    const uintptr_t address = (uintptr_t)pointer & (((uintptr_t)1 << TAG_SHIFT) - 1);
    return (void *)(address | (uintptr_t)(gpu + 1) << TAG_SHIFT); // NOLINT(performance-no-int-to-ptr)
}

void *mock_host_address(const void *pointer)
{
    return tagged(pointer, MOCK_HOST);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    mock_current_gpu();
    *free = *total = capacity;
    return cudaSuccess;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    (void)flags;
    mock_current_gpu();
    *pHost = memalign(ALIGNMENT, size);
    return mock_return(*pHost ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaFreeHost(void *ptr)
{
    mock_current_gpu();
    free(ptr);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    const cudaError_t error = cudaHostAlloc(devPtr, size, 0);
    if (error == cudaSuccess)
        *devPtr = tagged(*devPtr, current);
    return error;
}

cudaError_t cudaFree(void *devPtr)
{
    mock_finish_streams(devPtr ? mock_gpu_of(devPtr) : current);
    return cudaFreeHost(mock_host_address(devPtr));
}
