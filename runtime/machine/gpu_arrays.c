/* CUDA takes longer to allocate and free an array than a kernel takes to fill it, so one is kept. */
#include "runtime/machine/gpu_arrays.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"

#include <lattask/host_array.h>

#include <pthread.h>

struct array {
    int gpu;
    size_t bytes;
    void *memory;
};

static struct array exchange_spare(struct array given)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct array spare;
    (void)pthread_mutex_lock(&lock);
    const struct array taken = spare;
    spare = given;
    (void)pthread_mutex_unlock(&lock);
    return taken;
}

static void discard(struct array array)
{
    if (array.memory != NULL)
        lt_gpu_free(array.gpu, array.memory);
}

void lt_gpu_arrays_trim(void)
{
    discard(exchange_spare((struct array){0}));
}

lattask_status lattask_device_array_create(int gpu, size_t bytes, void **array)
{
    if (!LT_GIVEN(array))
        return lt_finish();
    *array = NULL;
    if (!lt_require_gpu(gpu))
        return lt_finish();
    const struct array spare = exchange_spare((struct array){0});
    const bool fits = spare.memory != NULL && spare.gpu == gpu && spare.bytes == bytes;
    if (!fits)
        discard(spare);
    *array = fits ? spare.memory : lt_gpu_allocate(gpu, bytes);
    if (*array == NULL)
        lt_fail(LATTASK_ERROR_MEMORY, "out of GPU memory: an array needs %.3g GB", 1e-9 * (double)bytes);
    return lt_finish();
}

void lattask_device_array_free(int gpu, size_t bytes, void *array)
{
    if (array == NULL)
        return;
    (void)lt_gpu_wait(gpu, LT_ALL_STREAMS); /* the application's kernels may still use it */
    discard(exchange_spare((struct array){gpu, bytes, array}));
}
