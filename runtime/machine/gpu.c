#include "runtime/machine/gpu.h"

#include <stdint.h>

/* What kernels reach of a card's peaks. `slowdown` is that of double precision. */
static struct lt_rates rates_below(double peak_bytes, double peak_flops, double slowdown)
{
    return (struct lt_rates){.bytes = 0.85 * peak_bytes,
                             .double_flops = 0.4 * peak_flops / slowdown,
                             .single_flops = 0.4 * peak_flops,
                             .latency = 3e-6};
}

#ifdef LT_HAVE_CUDA

#include "runtime/base/error.h"

#include <starpu.h>

#include <cuda_runtime_api.h>
#include <math.h>

/* "Not ready" is left by polling. */
static bool is_failure(cudaError_t error)
{
    return error != cudaSuccess && error != cudaErrorNotReady;
}

static double attribute(enum cudaDeviceAttr name, int device)
{
    int value = 0;
    (void)cudaDeviceGetAttribute(&value, name, device);
    return value;
}

struct lt_gpu_description lt_gpu_describe(int worker)
{
    const int device = starpu_worker_get_devid(worker);

    /* Clocks are in kHz. Memory moves twice per clock, and a multiprocessor has 128 multiply-adders. */
    const double peak_bytes = 2e3 * attribute(cudaDevAttrMemoryClockRate, device) *
                              attribute(cudaDevAttrGlobalMemoryBusWidth, device) / 8;
    const double peak_flops =
        256e3 * attribute(cudaDevAttrClockRate, device) * attribute(cudaDevAttrMultiProcessorCount, device);
    const double slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, device);

    size_t free_bytes = 0, total = 0;
    (void)cudaSetDevice(device);
    (void)cudaMemGetInfo(&free_bytes, &total);
    return (struct lt_gpu_description){starpu_cuda_get_device_properties((unsigned)worker)->name,
                                       rates_below(peak_bytes, peak_flops, slowdown), free_bytes};
}

void *lt_gpu_stream(void)
{
    return starpu_cuda_get_local_stream();
}

void lt_gpu_copy(void *to, const void *from, size_t bytes, void *stream)
{
    (void)cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

/* An earlier launch's failure must reach the task, so it is not left to be cleared with a graph's. */
bool lt_gpu_graph_begin(void *stream)
{
    return !is_failure(cudaPeekAtLastError()) &&
           cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) == cudaSuccess;
}

void *lt_gpu_graph_end(void *stream)
{
    cudaGraph_t description = NULL;
    cudaGraphExec_t graph = NULL;
    const bool made = cudaStreamEndCapture(stream, &description) == cudaSuccess &&
                      !is_failure(cudaPeekAtLastError()) &&
                      cudaGraphInstantiateWithFlags(&graph, description, 0) == cudaSuccess;
    if (description != NULL)
        (void)cudaGraphDestroy(description);
    (void)cudaGetLastError();
    return made ? graph : NULL;
}

void lt_gpu_graph_launch(void *graph, void *stream)
{
    (void)cudaGraphLaunch(graph, stream);
}

void lt_gpu_graph_free(void *graph)
{
    (void)cudaGraphExecDestroy(graph);
}

void lt_gpu_fetch(double *to, const void *from, void *stream)
{
    if (from != NULL)
        (void)cudaMemcpyAsync(to, from, sizeof *to, cudaMemcpyDeviceToHost, stream);
    (void)cudaStreamSynchronize(stream);
}

const char *lt_gpu_failure(void)
{
    const cudaError_t error = cudaGetLastError();
    return is_failure(error) ? cudaGetErrorString(error) : NULL;
}

double lt_gpu_copy_rate(int worker)
{
    enum { BYTES = 1 << 30, COPIES = 10, TRIALS = 40 };
    void *memory = NULL;
    double best = INFINITY;
    cudaError_t error = cudaSetDevice(starpu_worker_get_devid(worker));
    if (error == cudaSuccess)
        error = cudaMalloc(&memory, 2 * (size_t)BYTES);
    if (error == cudaSuccess)
        error = cudaMemset(memory, 0x5a, BYTES);
    for (int trial = 0; trial < TRIALS && error == cudaSuccess; trial++) {
        const double start = starpu_timing_now();
        for (int copy = 0; copy < COPIES; copy++)
            lt_gpu_copy((char *)memory + BYTES, memory, BYTES, NULL);
        error = cudaStreamSynchronize(NULL);
        best = fmin(best, 1e-6 * (starpu_timing_now() - start));
    }
    (void)cudaFree(memory);
    if (error != cudaSuccess)
        lt_fail(LATTASK_ERROR_DEVICE, "cannot time a copy of 1 GiB on the GPU: %s",
                cudaGetErrorString(error));
    return lt_ok() ? 2.0 * BYTES * COPIES / best : 0;
}

#else

/* Only a simulation has GPUs here. They are H100s, whose memory the platform gives. */
struct lt_gpu_description lt_gpu_describe(int worker)
{
    (void)worker;
    return (struct lt_gpu_description){"simulated H100", rates_below(3352.32e9, 66.908e12, 2), SIZE_MAX};
}

void lt_gpu_fetch(double *to, const void *from, void *stream) // NOLINT(readability-non-const-parameter)
{
    (void)to, (void)from, (void)stream;
}

double lt_gpu_copy_rate(int worker)
{
    (void)worker;
    return 0;
}

#endif
