/* A scheduling policy that knows the campaign: each job keeps to one worker of the fastest kind, and a worker
 * takes the task that is farthest from the graph's end. Outside a graph it deals tiles in place of jobs.
 *
 *     cc -shared -fPIC $(pkg-config --cflags lattask-starpu) by_job.c -o by_job.so
 *     lattask schedule mixed --schedulers lattask,./by_job.so */
#include <lattask/policy.h>

static struct starpu_task_list queues[STARPU_NMAXWORKERS];

static void empty_queues(unsigned context)
{
    (void)context;
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        starpu_task_list_init(&queues[worker]);
}

static int worker_for(struct starpu_task *task)
{
    const lattask_task_info *described = lattask_task_describe(task);
    const int tile = described != NULL && described->tile > 0 ? described->tile : 0;
    const int number = described != NULL && described->job >= 0 ? described->job : tile;
    const int gpus = (int)starpu_cuda_worker_get_count();
    const int gpu = gpus > 0 ? starpu_worker_get_by_type(STARPU_CUDA_WORKER, number % gpus) : -1;
    return gpu >= 0 && starpu_worker_can_execute_task_first_impl((unsigned)gpu, task, NULL)
               ? gpu
               : starpu_worker_get_by_type(STARPU_CPU_WORKER, number % (int)starpu_cpu_worker_get_count());
}

static int push(struct starpu_task *task)
{
    const int worker = worker_for(task);
    starpu_worker_lock(worker);
    starpu_task_list_push_back(&queues[worker], task);
    starpu_wake_worker_locked(worker);
    starpu_push_task_end(task);
    starpu_worker_unlock(worker);
    return 0;
}

static double seconds_to_end(const struct starpu_task *task)
{
    const lattask_task_info *described = lattask_task_describe(task);
    return described != NULL ? described->seconds_to_end : 0;
}

/* StarPU calls it with the worker's own lock. */
static struct starpu_task *pop(unsigned context)
{
    (void)context;
    struct starpu_task_list *queue = &queues[starpu_worker_get_id()];
    struct starpu_task *farthest = starpu_task_list_begin(queue);
    for (struct starpu_task *task = farthest; task != NULL; task = starpu_task_list_next(task))
        farthest = seconds_to_end(task) > seconds_to_end(farthest) ? task : farthest;
    if (farthest != NULL)
        starpu_task_list_erase(queue, farthest);
    return farthest;
}

static struct starpu_sched_policy by_job = {.init_sched = empty_queues,
                                            .deinit_sched = empty_queues,
                                            .push_task = push,
                                            .pop_task = pop,
                                            .policy_name = "by_job",
                                            .policy_description =
                                                "a worker for each job, and the longest way first",
                                            .worker_type = STARPU_WORKER_LIST};

struct starpu_sched_policy **starpu_get_sched_lib_policies(void)
{
    static struct starpu_sched_policy *policies[] = {&by_job, NULL};
    return policies;
}
