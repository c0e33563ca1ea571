/* A stand-in for the CUDA runtime, which gives a machine without GPUs as many as a test wants.
 *
 * A GPU's pointers fault on the host, as real ones do. A stream does nothing until someone asks for its
 * progress. Each kernel is replaced by its CPU twin, so results have their true bits. What a real node would
 * not forgive, such as a reset or a launch on the wrong GPU, aborts the process.
 *
 *     MOCK_GPUS=N       their number, by default 1
 *     MOCK_BUSY=N       another job has that GPU
 *     MOCK_NO_CODE=N    no kernel was compiled for that GPU
 *     MOCK_AWARE=1      MPI takes a GPU's pointers
 *     MOCK_BUS=N        copies take a second for so many megabytes
 *     MOCK_REPORT=FILE  gets a line of JSON from each process, with the counts below */
#ifndef LATTASK_TESTS_MOCK_MOCK_H
#define LATTASK_TESTS_MOCK_MOCK_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

enum { MOCK_HOST = -1 };

struct mock_counts {
    _Atomic uint32_t opened, computed; /* a bit for each GPU */
    _Atomic int64_t bytes_to_host, bytes_from_host, bytes_between_gpus;
    _Atomic int64_t graph_launches, early_launches, mails;
    _Atomic int64_t gpu_messages; /* that MPI took from a GPU, or gave to one */
};

extern struct mock_counts mock_counts;

/* For the mock's own files. */

_Noreturn void mock_forbid(const char *what);
int mock_setting(const char *name, int fallback);
void *mock_allocate(size_t size);

/* Leaves it for cudaGetLastError() too. */
cudaError_t mock_return(cudaError_t error);

/* The calling thread's GPU, which this opens. */
int mock_current_gpu(void);

int mock_gpu_of(const void *pointer);
void *mock_host_address(const void *pointer);

/* Queues a call, or records it where the stream is being captured. Takes `argument`, which is from
 * mock_allocate(). */
void mock_enqueue(cudaStream_t stream, void (*run)(const void *argument), void *argument);
int mock_gpu_of_stream(cudaStream_t stream);
void mock_finish_streams(int gpu);

#endif
