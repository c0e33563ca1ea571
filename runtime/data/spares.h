/* The memory of buffers that have been evicted from a GPU, which is kept for the next of their size. StarPU
 * would free it, and that waits for all of the GPU's kernels and transfers. */
#ifndef LT_RUNTIME_DATA_SPARES_H
#define LT_RUNTIME_DATA_SPARES_H

#include <starpu.h>

/* In place of a variable's own. Where memory is short, the first frees spares of other sizes. */
starpu_ssize_t lt_allocate_variable(void *variable, unsigned node);
void lt_free_variable(void *variable, unsigned node);

/* Waits for the data to reach the host if this is their only copy. It does nothing where they are in use. */
void lt_evict_to_spares(starpu_data_handle_t handle, unsigned node);

void lt_free_spares(unsigned node);

#endif
