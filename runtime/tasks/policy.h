/* The default scheduling policy.
 *
 * A task is queued at its tile's home worker, so that fields do not wander between memories; one with no home
 * goes to the worker with the least predicted work. An idle core takes from the one with the most predicted
 * work among those that share its memory and NUMA node. Halos go first. A GPU's streams keep to their own,
 * whose launches they have recorded. Where a GPU cannot hold its data, residency.h orders its tasks. */
#ifndef LT_RUNTIME_TASKS_POLICY_H
#define LT_RUNTIME_TASKS_POLICY_H

#include <starpu.h>

extern struct starpu_sched_policy lt_home_policy;

/* A copy of another policy whose idle CPU workers nap too, if they ask it for tasks. Under `lws` they would
 * hold a GPU's queue locked, looking for tasks that they cannot run. There is one copy, as StarPU starts once
 * at a time. */
struct starpu_sched_policy *lt_with_naps(const struct starpu_sched_policy *policy);

#endif
