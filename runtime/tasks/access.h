/* The host's own access to data, in the order of the calling thread's steps. */
#ifndef LT_RUNTIME_TASKS_ACCESS_H
#define LT_RUNTIME_TASKS_ACCESS_H

#include "runtime/tasks/task.h"

/* Waits for earlier tasks and lends the bytes, on a memory node, until lt_data_release(). NULL on an error.
 */
void *lt_data_acquire(struct lt_tasks *tasks, struct lt_data *data, unsigned node,
                      enum lattask_access access);
void lt_data_release(struct lt_data *data, unsigned node);

/* The quick way to the first `count` numbers of what a GPU is about to compute. They last until this thread
 * next calls the library. NULL where they are to be acquired instead, as after a long wait. */
const double *lt_data_await_mail(struct lt_tasks *tasks, struct lt_data *data, size_t count);

/* Moves it to the worker's memory as soon as the steps so far have written it. */
void lt_data_fetch(struct lt_tasks *tasks, struct lt_data *data, int worker);

/* Waits for the tasks that write it and, unless `awaited` is LATTASK_WRITE, for this thread's last step that
 * reads it. It moves nothing. */
void lt_data_wait(struct lt_tasks *tasks, struct lt_data *data, enum lattask_access awaited);

#endif
