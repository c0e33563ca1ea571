extern "C" {
#include "runtime/tasks/mailbox.h"
}

#include <lattask/site/gpu_launch.cuh>

#include <cuda/atomic>

enum { THREADS = 256 };

static __global__ void fill(struct lt_mailbox *mailbox, const double *numbers, int count)
{
    lt_await_earlier_kernels();
    for (int k = (int)threadIdx.x; k < count; k += THREADS)
        mailbox->numbers[k] = numbers[k];
    __syncthreads();
    if (threadIdx.x == 0)
        cuda::atomic_ref<unsigned, cuda::thread_scope_system>(mailbox->is_full)
            .store(true, cuda::memory_order_release);
}

void lt_mailbox_fill(struct lt_mailbox *mailbox, const double *numbers, int count, void *stream)
{
    const void *parameters[] = {&mailbox, &numbers, &count};
    lt_gpu_launch((const void *)fill, 1, THREADS, parameters, stream);
}
