/* Keeps a watched thread from submitting so much that giving up would not help it soon. */
#ifndef LT_RUNTIME_TASKS_PACE_H
#define LT_RUNTIME_TASKS_PACE_H

#include "runtime/tasks/task.h"

/* Between operations: waits if the thread is far ahead of the workers, and fails if its watcher gives up. */
void lt_keep_pace(struct lt_tasks *tasks);

#endif
