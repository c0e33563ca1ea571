#include "runtime/machine/free_cores.h"

#include "runtime/base/clock.h"
#include "runtime/base/error.h"

#include <starpu.h>

#include <pthread.h>
#include <stdlib.h>

/* It outlives the call where a worker comes late. */
struct job {
    void (*work)(void *context);
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t done;
    int working;
    bool is_all_taken;
    _Atomic int holders;
};

static void let_go(void *argument)
{
    struct job *job = argument;
    if (--job->holders > 0)
        return;
    (void)pthread_cond_destroy(&job->done);
    (void)pthread_mutex_destroy(&job->lock);
    free(job);
}

static void help(void *buffers[], void *argument)
{
    (void)buffers;
    struct job *job = argument;
    (void)pthread_mutex_lock(&job->lock);
    if (!job->is_all_taken) {
        job->working++;
        (void)pthread_mutex_unlock(&job->lock);
        job->work(job->context);
        (void)pthread_mutex_lock(&job->lock);
        job->is_all_taken = true;
        if (--job->working == 0)
            (void)pthread_cond_signal(&job->done);
    }
    (void)pthread_mutex_unlock(&job->lock);
}

static bool invite(struct job *job, int worker, const char *name)
{
    static struct starpu_codelet codelet = {.where = STARPU_CPU, .cpu_funcs = {help}, .name = "host_job"};
    struct starpu_task *task = starpu_task_create();
    task->name = name;
    task->cl = &codelet;
    task->cl_arg = task->callback_arg = job;
    task->callback_func = let_go;
    task->execute_on_a_specific_worker = 1;
    task->workerid = (unsigned)worker;
    job->holders++;
    if (starpu_task_submit(task) == 0)
        return true;
    job->holders--;
    task->destroy = 0;
    starpu_task_destroy(task);
    return false;
}

/* A core that is idle has woken by then. The others may have long tasks. */
static bool is_taken_up(struct job *job)
{
    const long patience = 2000000; /* nanoseconds */
    const struct timespec end = lt_deadline_in(patience);
    (void)pthread_mutex_lock(&job->lock);
    if (!job->is_all_taken)
        (void)pthread_cond_timedwait(&job->done, &job->lock, &end);
    const bool is_taken = job->is_all_taken || job->working > 0;
    (void)pthread_mutex_unlock(&job->lock);
    return is_taken;
}

void lt_run_on_free_cores(void (*work)(void *context), void *context, const char *name)
{
    struct job *job = lt_allocate(1, sizeof *job, "a job for the cores");
    if (job == NULL)
        return;
    *job = (struct job){work, context, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .holders = 1};
    bool has_help = false;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
        has_help |= starpu_worker_get_type(worker) == STARPU_CPU_WORKER && invite(job, worker, name);
    if (!has_help || !is_taken_up(job))
        help(NULL, job);
    (void)pthread_mutex_lock(&job->lock);
    while (!job->is_all_taken || job->working > 0)
        (void)pthread_cond_wait(&job->done, &job->lock);
    (void)pthread_mutex_unlock(&job->lock);
    let_go(job);
}
