/* StarPU's variable, as lattask uses it: its copies are traced, an early message can land on a GPU, and the
 * handles that wait to be freed are counted. */
#ifndef LT_RUNTIME_DATA_HANDLE_H
#define LT_RUNTIME_DATA_HANDLE_H

#include <stddef.h>

/* StarPU keeps a GPU's freed buffers for the next of the same size. That spares solvers their allocations,
 * but would hold on to the large fields that only link construction needs. */
enum lt_reuse { LT_KEEP_FOR_REUSE, LT_RETURN_TO_DEVICE };

/* Has no memory until a task needs it. */
void *lt_handle_new(size_t bytes, enum lt_reuse reuse);

/* It lingers until the tasks that use it have run. */
void lt_handle_free(void *handle);

/* Waits until the process's lingering handles take no more than that, with one copy each. */
void lt_wait_for_freed(double most_bytes);

#endif
