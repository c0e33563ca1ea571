/* A scheduling policy of one's own: tile number n always runs on the n-th of the fastest kind of worker, in
 * turn.
 *
 *     cc -shared -fPIC $(pkg-config --cflags lattask-starpu) by_tile.c -o by_tile.so
 *     lattask schedule --schedulers lattask,./by_tile.so */
#include <lattask/policy.h>

static void do_nothing(unsigned context)
{
    (void)context;
}

static int push(struct starpu_task *task)
{
    const lattask_task_info *described = lattask_task_describe(task);
    const int tile = described != NULL && described->tile > 0 ? described->tile : 0;
    int worker = -1;
    for (int gpus = 0; gpus < 2; gpus++) {
        const enum starpu_worker_archtype kind = gpus ? STARPU_CUDA_WORKER : STARPU_CPU_WORKER;
        const int count = starpu_worker_get_count_by_type(kind);
        const int tried = count > 0 ? starpu_worker_get_by_type(kind, tile % count) : -1;
        if (tried >= 0 && starpu_worker_can_execute_task_first_impl((unsigned)tried, task, NULL))
            worker = tried;
    }
    starpu_push_task_end(task);
    return starpu_push_local_task(worker, task, task->priority);
}

static struct starpu_task *pop(unsigned context)
{
    (void)context;
    return NULL; /* each worker has its own queue */
}

static struct starpu_sched_policy by_tile = {.init_sched = do_nothing,
                                             .deinit_sched = do_nothing,
                                             .push_task = push,
                                             .pop_task = pop,
                                             .policy_name = "by_tile",
                                             .policy_description = "tiles dealt to workers in turn",
                                             .worker_type = STARPU_WORKER_LIST};

struct starpu_sched_policy **starpu_get_sched_lib_policies(void)
{
    static struct starpu_sched_policy *policies[] = {&by_tile, NULL};
    return policies;
}
