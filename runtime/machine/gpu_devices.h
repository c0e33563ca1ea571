/* The calls into CUDA that go by its own numbers for the GPUs, most of them before StarPU starts. A build
 * without CUDA sees no GPU. */
#ifndef LT_RUNTIME_MACHINE_GPU_DEVICES_H
#define LT_RUNTIME_MACHINE_GPU_DEVICES_H

#include <stdbool.h>
#include <stddef.h>

enum { LT_HOST = -1, LT_BUS_NAME_BYTES = 32 };

/* These three open no GPU. The second says why there is none. */
int lt_gpu_count(void);
const char *lt_gpu_absence(void);
void lt_gpu_bus_name(int gpu, char name[LT_BUS_NAME_BYTES]);

/* Fails for a number that no GPU has. */
bool lt_require_gpu(int gpu);

/* Fails for a GPU that gives no memory, or that cannot run this build's kernels. */
bool lt_gpu_open(int gpu);

/* For the calling thread. */
void lt_gpu_select(int gpu);

/* Every thread starts on GPU 0, and pinning or freeing host memory opens the thread's GPU. So wherever StarPU
 * may do either, this moves a thread from a GPU 0 that has no worker. */
void lt_gpu_shun_unused(void);

/* Memory of a GPU, or pinned memory of LT_HOST; NULL where there is none. */
void *lt_gpu_allocate(int gpu, size_t bytes);
void lt_gpu_free(int gpu, void *memory);

/* For any thread: copies to or from that GPU, and waits. Returns a failure's text, or NULL. */
const char *lt_gpu_transfer(int gpu, void *to, const void *from, size_t bytes);

/* Waits for what is queued there. Returns a failure's text, or NULL. */
enum lt_streams { LT_DEFAULT_STREAM, LT_ALL_STREAMS };
const char *lt_gpu_wait(int gpu, enum lt_streams streams);

/* Whether that has given `gpu` a direct way to its peer's memory. */
bool lt_gpu_join_peer(int gpu, int peer);
void lt_gpu_leave_peer(int gpu, int peer);

/* All kernels are compiled alike, so this one answers for the rest. */
const void *lt_gpu_sample_kernel(void);

#endif
