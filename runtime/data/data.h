/* One StarPU data handle: bytes that StarPU allocates wherever a task first needs them. */
#ifndef LT_RUNTIME_DATA_DATA_H
#define LT_RUNTIME_DATA_DATA_H

#include "runtime/data/handle.h"
#include "runtime/life/runtime.h"

struct lt_data {
    void *handle; /* NULL while there is none */
    size_t bytes;
    _Atomic uint64_t memories; /* the nodes that may hold a copy, one bit each */
    bool written;              /* by a task that is at least submitted */
    _Atomic unsigned readers;  /* tasks since one wrote it */
};

/* Threads that only read the data leave it as it is. */
static inline void lt_data_note_written(struct lt_data *data)
{
    if (!data->written)
        data->written = true;
}

/* For each task that will use it, before that is submitted. */
void lt_data_count_task(lattask_runtime *runtime, struct lt_data *data, bool writes);

/* Of all handles, each counted once. */
double lt_live_bytes(lattask_runtime *runtime);

/* StarPU aborts or hangs when a memory runs out, so this is asked before a field is made: whether so many
 * more bytes fit the tiles' homes together, or else the host. */
bool lt_require_room(lattask_runtime *runtime, double bytes, const char *purpose);

/* Counts the data against a worker's memory, and fails where that is the host's and full. */
void lt_data_expect_at(lattask_runtime *runtime, struct lt_data *data, int worker);

/* Gives `data` a handle of this size that lives with the worker `home`, unless it has one. The content of
 * another size is lost. It waits while much that was freed is still in use. */
void lt_data_reserve(lattask_runtime *runtime, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse);

/* Frees the memory after the tasks that use it. */
void lt_data_discard(lattask_runtime *runtime, struct lt_data *data);

/* Waits for earlier tasks and lends the bytes, on a memory node, until lt_data_release(). NULL on an error.
 */
void *lt_data_acquire(lattask_runtime *runtime, struct lt_data *data, unsigned node,
                      enum lattask_access access);
void lt_data_release(struct lt_data *data, unsigned node);

/* Moves it to the worker's memory as soon as the tasks so far have written it. */
void lt_data_fetch(lattask_runtime *runtime, struct lt_data *data, int worker);

/* Waits for such moves, which no task may need, and which StarPU must not be stopped under. */
void lt_data_settle(const lattask_runtime *runtime);

/* Waits for the tasks that write it, and moves nothing. */
void lt_data_wait(lattask_runtime *runtime, struct lt_data *data);

#endif
