/* One StarPU data handle: bytes that StarPU allocates wherever a task first needs them. */
#ifndef LT_RUNTIME_DATA_DATA_H
#define LT_RUNTIME_DATA_DATA_H

#include "runtime/data/handle.h"

#include <stdint.h>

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

/* Moves it to the worker's memory as soon as the tasks that StarPU has so far have written it. */
void lt_data_move(struct lt_backlog *backlog, const struct lt_data *data, int worker);

/* A notice comes once those tasks have run, and perhaps those that read it. Its holder waits for it as long
 * as it likes, and then drops it, which accepts the NULL of an error. */
struct lt_notice *lt_data_notice(struct lt_backlog *backlog, const struct lt_data *data, bool after_readers);
bool lt_notice_wait(struct lt_notice *notice, long nanoseconds);
void lt_notice_drop(struct lt_notice *notice);

/* For each task that will use it, before that is submitted. */
void lt_data_note_task(struct lt_backlog *backlog, struct lt_data *data, bool writes);

#endif
