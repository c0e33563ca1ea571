#include "runtime/tasks/policy.h"

#include "runtime/data/schedule.h"
#include "runtime/data/spares.h"
#include "runtime/tasks/residency.h"
#include "runtime/tasks/submission.h"

#include <lattask/policy.h>

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <time.h>

/* StarPU starts once per process, and gives a policy no way to report a failed allocation. */
static struct {
    starpu_pthread_mutex_t lock;
    struct starpu_task_list tasks[STARPU_NMAXWORKERS];
    double work[STARPU_NMAXWORKERS];     /* predicted microseconds in each queue */
    atomic_int waiting[STARPU_MAXNODES]; /* lets idle workers spin without the lock */
    int numa_nodes[STARPU_NMAXWORKERS];
    atomic_bool holds_back[STARPU_NMAXWORKERS]; /* a GPU's tasks, until one more is ready or has ended */
} queues;

static _Thread_local double idle_since;

static void lock(void)
{
    starpu_worker_relax_on();
    (void)starpu_pthread_mutex_lock(&queues.lock);
    starpu_worker_relax_off();
}

static void unlock(void)
{
    (void)starpu_pthread_mutex_unlock(&queues.lock);
}

static void start(unsigned context)
{
    (void)context;
    (void)starpu_pthread_mutex_init(&queues.lock, NULL);
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++) {
        starpu_task_list_init(&queues.tasks[worker]);
        queues.work[worker] = 0;
        queues.holds_back[worker] = false;
    }
    lt_schedule_open();
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static void add_workers(unsigned context, int *workers, unsigned count)
{
    (void)context;
    for (unsigned i = 0; i < count; i++)
        queues.numa_nodes[workers[i]] = lt_numa_node_of(workers[i]);
}

static void stop(unsigned context)
{
    (void)context;
    lt_schedule_close();
    (void)starpu_pthread_mutex_destroy(&queues.lock);
}

static bool can_run(unsigned worker, struct starpu_task *task)
{
    return starpu_worker_can_execute_task_first_impl(worker, task, NULL) != 0;
}

static unsigned least_busy(struct starpu_task *task)
{
    unsigned best = 0;
    double least = INFINITY;
    lock();
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++) {
        if (queues.work[worker] < least && can_run(worker, task)) {
            best = worker;
            least = queues.work[worker];
        }
    }
    unlock();
    return best;
}

/* Only a simulation, or a StarPU with blocking drivers, has sleeping workers. */
static void wake_workers(unsigned node)
{
#if defined(STARPU_NON_BLOCKING_DRIVERS) && !defined(STARPU_SIMGRID)
    (void)node;
#else
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        if (starpu_worker_get_memory_node(worker) == node)
            (void)starpu_wake_worker_relax_light((int)worker);
#endif
}

static void note_submitted(struct starpu_task *task)
{
    if (lt_task_spills(task))
        lt_schedule_add(task, lt_memory_of(lt_task_home(task)));
}

/* Whether residency.h sees to the task's data on that node. */
static bool is_scheduled_on(const struct starpu_task *task, unsigned node)
{
    return lt_visit_of(task) != NULL && lt_visit_of(task)->node == node && lt_is_gpu_memory(node);
}

static void note_ended(struct starpu_task *task, unsigned context)
{
    (void)context;
    if (lt_visit_of(task) == NULL)
        return;
    const unsigned node = lt_memory_of(starpu_worker_get_id());
    const bool was_scheduled = is_scheduled_on(task, node);
    lt_schedule_remove(task);
    if (!was_scheduled)
        return;
    lt_make_resident(node);
    lock(); /* or a stream with a thread of its own could go on to wait for this task */
    for (unsigned worker = 0; worker < starpu_worker_get_count(); worker++)
        if (starpu_worker_get_memory_node(worker) == node)
            queues.holds_back[worker] = false;
    unlock();
}

/* An application's own data cannot take the memory of spares. */
static void prefetch(struct starpu_task *task, unsigned worker)
{
    if (lattask_task_describe(task) == NULL)
        lt_free_spares(starpu_worker_get_memory_node(worker));
    if (starpu_get_prefetch_flag())
        (void)starpu_prefetch_task_input_for(task, worker);
}

static int push(struct starpu_task *task)
{
    const int home = lt_task_home(task);
    const unsigned worker = home >= 0 && can_run((unsigned)home, task) ? (unsigned)home : least_busy(task);
    const unsigned node = starpu_worker_get_memory_node(worker);
    const double predicted = starpu_task_worker_expected_length(task, worker, task->sched_ctx, 0);
    task->predicted = predicted > 0 ? predicted : 1;
    if (starpu_memory_nodes_get_count() > 1 && !is_scheduled_on(task, node))
        prefetch(task, worker);

    lock();
    if (task->priority > 0)
        starpu_task_list_push_front(&queues.tasks[worker], task);
    else
        starpu_task_list_push_back(&queues.tasks[worker], task);
    queues.work[worker] += task->predicted;
    queues.holds_back[worker] = false;
    atomic_fetch_add(&queues.waiting[node], 1);
    starpu_push_task_end(task);
    unlock();
    wake_workers(node);
    return 0;
}

/* The worker's own queue, or else the busiest in the same memory; -1 where it can take from none. */
static int queue_for(unsigned self)
{
    if (!starpu_task_list_empty(&queues.tasks[self]))
        return (int)self;
    int busiest = -1;
    const bool steals = starpu_worker_get_type((int)self) == STARPU_CPU_WORKER;
    for (unsigned worker = 0; steals && worker < starpu_worker_get_count(); worker++) {
        struct starpu_task *first = starpu_task_list_front(&queues.tasks[worker]);
        if (first != NULL && starpu_worker_get_memory_node(worker) == starpu_worker_get_memory_node(self) &&
            queues.numa_nodes[worker] == queues.numa_nodes[self] &&
            (busiest < 0 || queues.work[worker] > queues.work[busiest]) && can_run(self, first) &&
            !lt_task_is_aside(first))
            busiest = (int)worker;
    }
    return busiest;
}

/* StarPU's idle workers spin, and a thread that submits tasks then waits milliseconds for a core while the
 * GPU runs dry. So a CPU worker that has long been idle naps, for a small share of that time. A GPU's
 * thread must keep watch, and only gives way to others on its core. */
static void rest(unsigned self)
{
    const double spin = 200, longest_nap = 1000; /* microseconds */
    if (LT_SIMULATED)
        return;
    const double now = starpu_timing_now();
    if (idle_since == 0)
        idle_since = now;
    if (now - idle_since < spin)
        return;
    const struct timespec nap = {.tv_nsec = (long)(1e3 * fmin((now - idle_since) / 32, longest_nap))};
    starpu_worker_relax_on();
    (void)(lt_is_gpu((int)self) ? sched_yield() : nanosleep(&nap, NULL));
    starpu_worker_relax_off();
}

static struct starpu_task *take(int queue, unsigned node)
{
    struct starpu_task_list *ready = &queues.tasks[queue];
    struct starpu_task *task = is_scheduled_on(starpu_task_list_front(ready), node)
                                   ? lt_take_resident(ready, node)
                                   : starpu_task_list_pop_front(ready);
    if (task == NULL) {
        queues.holds_back[queue] = true;
        return NULL;
    }
    queues.work[queue] -= task->predicted;
    atomic_fetch_sub(&queues.waiting[node], 1);
    return task;
}

static struct starpu_task *pop(unsigned context)
{
    (void)context;
    const unsigned self = (unsigned)starpu_worker_get_id();
    const unsigned node = starpu_worker_get_memory_node(self);
    if (atomic_load(&queues.waiting[node]) == 0 || queues.holds_back[self])
        return NULL;

    lock();
    const int queue = queue_for(self);
    struct starpu_task *task = queue >= 0 ? take(queue, node) : NULL;
    unlock();
    unsigned implementation = 0;
    if (task != NULL && starpu_worker_can_execute_task_first_impl(self, task, &implementation))
        starpu_task_set_implementation(task, implementation);
    return task;
}

static struct starpu_task *(*borrowed_pop)(unsigned context);

static struct starpu_task *or_rest(struct starpu_task *task)
{
    if (task == NULL)
        rest((unsigned)starpu_worker_get_id());
    else
        idle_since = 0;
    return task;
}

static struct starpu_task *pop_or_rest(unsigned context)
{
    return or_rest(pop(context));
}

static struct starpu_task *borrow_or_rest(unsigned context)
{
    return or_rest(borrowed_pop(context));
}

struct starpu_sched_policy *lt_with_naps(const struct starpu_sched_policy *policy)
{
    static struct starpu_sched_policy napping;
    napping = *policy;
    borrowed_pop = policy->pop_task;
    napping.pop_task = borrowed_pop != NULL ? borrow_or_rest : NULL;
    return &napping;
}

struct starpu_sched_policy lt_home_policy = {
    .init_sched = start,
    .deinit_sched = stop,
    .add_workers = add_workers,
    .submit_hook = note_submitted,
    .push_task = push,
    .pop_task = pop_or_rest,
    .post_exec_hook = note_ended,
    .policy_name = "lattask",
    .policy_description = "tasks at their tile's home, with stealing inside one memory",
    .worker_type = STARPU_WORKER_LIST,
    .prefetches = 1,
};
