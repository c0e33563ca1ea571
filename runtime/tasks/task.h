/* Turns steps into StarPU tasks. A thread has one open task, which takes steps until it is full or someone
 * waits. Its tasks are submitted in the order of their steps. */
#ifndef LT_RUNTIME_TASKS_TASK_H
#define LT_RUNTIME_TASKS_TASK_H

#include "runtime/tasks/submitter.h"

/* Closing follows even where opening has failed, once lt_tasks_wait() has returned. */
void lt_tasks_open(struct lt_tasks *tasks, struct lt_memory *memory, const lattask_runtime_options *options,
                   lattask_runtime_info *totals);
void lt_tasks_close(struct lt_tasks *tasks);

/* Takes the step, which may be NULL; with an error pending it is dropped. */
void lt_tasks_add(struct lt_tasks *tasks, struct lt_step *step);

/* Of a task that the thread would begin now, with no steps yet. */
struct lattask_task_info lt_describe_origin(const struct lt_submitter *submitter, struct lt_place place);

/* Hands StarPU this thread's open task. */
void lt_tasks_flush(struct lt_tasks *tasks);

/* The same before a wait or a transfer, and tells whether that can go ahead. It cannot in a dry run, and
 * fails where a task was lost, whose output StarPU would abort for. */
bool lt_tasks_hand_over(struct lt_tasks *tasks);

/* Has the open task end by filling this thread's mailbox with the first numbers of `data`. It tells whether
 * it could: that takes a task that uses the data on a GPU. */
bool lt_tasks_mail(struct lt_tasks *tasks, const struct lt_data *data, size_t count);

/* For long waits and long work on the host: fails after an interrupt, or where the thread's watcher gives up.
 * Returns lt_ok(). */
bool lt_tasks_go_on(struct lt_tasks *tasks);

/* Flushes, and waits for the runtime's tasks, messages and transfers, but for none of the application's. */
void lt_tasks_wait(struct lt_tasks *tasks);

/* Gives `data` a handle of this size that lives with the worker `home`, unless it has one. The content of
 * another size is lost. It waits while much that was freed is still in use. */
void lt_data_reserve(struct lt_tasks *tasks, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse);

/* Frees the memory after the steps that use it. The open task goes on, unless it would keep too much. */
void lt_data_discard(struct lt_tasks *tasks, struct lt_data *data);

#endif
