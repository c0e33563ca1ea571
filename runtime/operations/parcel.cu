#include "runtime/operations/parcel.h"

#include <lattask/site/gpu_launch.cuh>

enum { THREADS = 64 };

/* A block takes a plane. */
static __global__ void move(const __grid_constant__ struct lt_parcel parcel)
{
    double *to = lt_parcel_end(&parcel, (int)blockIdx.x, parcel.packs);
    const double *from = lt_parcel_end(&parcel, (int)blockIdx.x, !parcel.packs);
    lt_await_earlier_kernels();
    for (int k = (int)threadIdx.x; k < parcel.values; k += THREADS)
        to[k] = from[k];
}

void lt_parcel_move_on_gpu(const struct lt_launch *launch, const void *arguments)
{
    const void *parameters[] = {arguments};
    lt_gpu_launch((const void *)move, (unsigned)((const struct lt_parcel *)arguments)->planes, THREADS,
                  parameters, launch->stream);
}
