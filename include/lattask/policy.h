/* For a scheduling policy of one's own, which needs StarPU but not lattask's library.
 *
 * It is a shared object with StarPU's function for such, starpu_get_sched_lib_policies(). The scheduler
 * "PATH" is the first policy of the object at a path with a slash, and "PATH:NAME" the one with that name. */
#ifndef LATTASK_POLICY_H
#define LATTASK_POLICY_H

#include <starpu.h>

#include <string.h>

/* StarPU's own calls give a task's predicted length, its data and its priority, which is 1 for halos. */
typedef struct lattask_task_info {
    int tile; /* -1 for work on the whole lattice */
    int home; /* the worker that the default policy would choose */
    int iteration;
    int steps;
    double flops, bytes;
    double cpu_seconds,
        gpu_seconds; /* from those alone; StarPU's length also follows what runs have measured */
    int job;         /* in its graph (graph.h), or -1 */
    int node;        /* likewise */
    /* Predicted, from this task to the graph's end, along the longest chain of nodes; 0 outside a graph. */
    double seconds_to_end;
} lattask_task_info;

#define LATTASK_MODEL_SYMBOL "lattask"

/* NULL for a task that is no lattice operation, such as the reading of a file. */
static inline const lattask_task_info *lattask_task_describe(const struct starpu_task *task)
{
    const struct starpu_perfmodel *model = task->cl != NULL ? task->cl->model : NULL;
    const int ours =
        model != NULL && model->symbol != NULL && strcmp(model->symbol, LATTASK_MODEL_SYMBOL) == 0;
    return ours ? (const lattask_task_info *)task->cl_arg : NULL;
}

#endif
