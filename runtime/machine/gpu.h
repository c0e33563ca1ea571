/* The calls into CUDA for GPUs that StarPU drives. A build without CUDA has no GPU worker, and so never makes
 * them. */
#ifndef LT_RUNTIME_MACHINE_GPU_H
#define LT_RUNTIME_MACHINE_GPU_H

#include "runtime/machine/machine.h"

#ifdef LT_HAVE_CUDA
#define LT_IF_CUDA(function) (function)
#else
#define LT_IF_CUDA(function) NULL
#endif

/* Fills in the machine's GPU name and rates, and returns the bytes that are free on the worker's GPU. */
size_t lt_gpu_describe(int worker, struct lt_machine *machine);

/* For GPU workers: their stream, a copy queued on it, and the first failed launch since the last call. */
void *lt_gpu_stream(void);
void lt_gpu_copy(void *to, const void *from, size_t bytes, void *stream);
const char *lt_gpu_failure(void);

/* Between the first two, what is queued on the stream goes into a graph instead. That is NULL after a
 * failure, which harms nothing else. */
bool lt_gpu_graph_begin(void *stream);
void *lt_gpu_graph_end(void *stream);
void lt_gpu_graph_launch(void *graph, void *stream);
void lt_gpu_graph_free(void *graph);

/* Waits for the stream and then, unless `from` is NULL, copies a number from the GPU. */
void lt_gpu_fetch(double *to, const void *from, void *stream);

/* For any thread: copies between the host and the worker's GPU, and waits. Returns a failure's text, or NULL.
 */
const char *lt_gpu_transfer(int worker, void *to, const void *from, size_t bytes);

/* Read plus written bytes per second of a large copy, or 0 with an error pending. */
double lt_gpu_copy_rate(int worker);

#endif
