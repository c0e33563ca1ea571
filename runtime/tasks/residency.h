/* The default policy on a GPU that cannot hold its data.
 *
 * StarPU fetches a task's data only once it is ready, and evicts what was used longest ago. But lattask
 * submits far ahead, and so knows what will be needed when (data/schedule.h). As tasks run, the next few
 * get room and their data, ready or not. What is needed last leaves first, and is saved to the host in good
 * time if that has no copy. StarPU still fetches and evicts whatever this has missed. */
#ifndef LT_RUNTIME_TASKS_RESIDENCY_H
#define LT_RUNTIME_TASKS_RESIDENCY_H

#include <starpu.h>

/* Takes the best of a GPU's ready tasks: the earliest whose data are there, or else on their way. Any other
 * would displace what those need, so it gives NULL for them unless the GPU is idle. */
struct starpu_task *lt_take_resident(struct starpu_task_list *ready, unsigned node);

/* Both are for the GPU's thread, and may wait for a transfer. The first is quick, and serves the tasks that
 * are next. The second also fetches for later ones, and is best called while kernels run. */
void lt_make_resident(unsigned node);
void lt_look_ahead(unsigned node);

#endif
