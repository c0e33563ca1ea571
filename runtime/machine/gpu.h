/* The calls into CUDA for GPUs that StarPU drives. A build without CUDA has no GPU worker, and so never makes
 * them. */
#ifndef LT_RUNTIME_MACHINE_GPU_H
#define LT_RUNTIME_MACHINE_GPU_H

#include "runtime/machine/cost_model.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef LT_HAVE_CUDA
#define LT_IF_CUDA(function) (function)
#else
#define LT_IF_CUDA(function) NULL
#endif

struct lt_gpu_description {
    const char *name; /* lasts while StarPU runs */
    struct lt_rates rates;
    size_t free_bytes;
};

struct lt_gpu_description lt_gpu_describe(int worker);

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

/* Read plus written bytes per second of a large copy, or 0 with an error pending. */
double lt_gpu_copy_rate(int worker);

#endif
