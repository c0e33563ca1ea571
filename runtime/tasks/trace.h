/* Records tasks, with the graph that their data imply, and transfers. Recording does nothing without a
 * tracer. */
#ifndef LT_RUNTIME_TASKS_TRACE_H
#define LT_RUNTIME_TASKS_TRACE_H

#include <lattask/policy.h>
#include <lattask/trace.h>

/* The process can have one at a time. Stopping accepts NULL. */
struct lt_tracer *lt_trace_start(void);
void lt_trace_stop(struct lt_tracer *tracer);

/* The last two may be NULL. The tracer copies them all. */
struct lt_task_names {
    const char *codelet, *job, *node;
};

/* For a task that has its buffers, and is about to be submitted. */
void lt_trace_task(struct lt_tracer *tracer, struct starpu_task *task, const lattask_task_info *description,
                   struct lt_task_names names);

/* The first gives the second's argument. */
void *lt_trace_message(struct lt_tracer *tracer, int from, int to, size_t bytes);
void lt_trace_message_ended(void *transfer);

/* All that it has recorded since the last call, which must have ended. NULL on an error. */
lattask_trace *lt_trace_take(struct lt_tracer *tracer);

#endif
