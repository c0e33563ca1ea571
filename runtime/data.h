/* One StarPU data handle: bytes that StarPU allocates wherever a task first needs them. */
#ifndef LT_RUNTIME_DATA_H
#define LT_RUNTIME_DATA_H

#include "runtime/runtime.h"

struct lt_data {
    void *handle; /* NULL while there is none */
    size_t bytes;
    bool written; /* by a task that is at least submitted */
};

/* StarPU aborts when memory runs out, so this is asked before anything of any size is made. */
bool lt_require_room(const lattask_runtime *runtime, double bytes, const char *purpose);

/* The same for the host's copy of data whose home may be a GPU. */
bool lt_require_host_room(const lattask_runtime *runtime, double bytes, const char *purpose);

/* Gives `data` a handle of this size, unless it has one. The content of another size is lost. */
void lt_data_reserve(lattask_runtime *runtime, struct lt_data *data, size_t bytes);

/* Frees the memory after the tasks that use it. */
void lt_data_discard(lattask_runtime *runtime, struct lt_data *data);

/* Waits for earlier tasks and lends the bytes to the host until lt_data_release(). NULL on an error. */
void *lt_data_acquire(lattask_runtime *runtime, struct lt_data *data, enum lt_access access);
void lt_data_release(struct lt_data *data);

/* Waits for the tasks that write it, and moves nothing. */
void lt_data_wait(lattask_runtime *runtime, struct lt_data *data);

#endif
