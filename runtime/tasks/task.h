/* Turns steps into StarPU tasks. Consecutive steps of one place fuse into one task, which spares a GPU the
 * idle time between dependent tasks. A thread's tasks are submitted in the order of their steps. */
#ifndef LT_RUNTIME_TASKS_TASK_H
#define LT_RUNTIME_TASKS_TASK_H

#include "runtime/tasks/step.h"

#include <lattask/policy.h>

/* Takes the step, which may be NULL; with an error pending it is dropped. */
void lt_tasks_add(lattask_runtime *runtime, struct lt_step *step);

/* Hands StarPU the task that is still taking this thread's steps. */
void lt_tasks_flush(lattask_runtime *runtime);

/* The same before a wait or a transfer. Fails where a task was lost, whose output StarPU would abort for. */
bool lt_tasks_hand_over(lattask_runtime *runtime);

/* For each task, before it is submitted. */
void lt_tasks_count(lattask_runtime *runtime, struct starpu_task *task, const lattask_task_info *description,
                    const char *name);

/* Waits for all tasks and frees what they needed. */
void lt_tasks_drain(lattask_runtime *runtime);

/* The worker that the task's tile lives with, or -1 for a task that has no tile. */
int lt_task_home(const struct starpu_task *task);

enum starpu_data_access_mode lt_starpu_mode(enum lattask_access access);

#endif
