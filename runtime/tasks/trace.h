/* Records tasks, with the graph that their data imply, and transfers. Each call does nothing without a
 * tracer. */
#ifndef LT_RUNTIME_TASKS_TRACE_H
#define LT_RUNTIME_TASKS_TRACE_H

#include "runtime/life/runtime.h"

#include <lattask/policy.h>

/* One runtime at a time can be traced. */
void lt_trace_start(lattask_runtime *runtime);
void lt_trace_stop(lattask_runtime *runtime);

/* For a task that has its buffers, and is about to be submitted. */
void lt_trace_task(lattask_runtime *runtime, struct starpu_task *task, const lattask_task_info *description,
                   const char *name);

/* The first gives the second's argument. */
void *lt_trace_message(lattask_runtime *runtime, int from, int to, size_t bytes);
void lt_trace_message_ended(void *transfer);

/* Those of StarPU's variable. */
extern const struct starpu_data_copy_methods lt_traced_copies;

#endif
