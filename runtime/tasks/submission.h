/* A task in StarPU's hands: how it gets there, runs and ends, and what a policy may ask about it. */
#ifndef LT_RUNTIME_TASKS_SUBMISSION_H
#define LT_RUNTIME_TASKS_SUBMISSION_H

#include "runtime/tasks/fusion.h"
#include "runtime/tasks/submitter.h"

enum { LT_MASK_BITS = 32 };

struct lt_task {
    struct lt_modelled model; /* first */
    double began;             /* in microseconds, on its worker; 0 where its time would tell nothing */
    struct lt_tasks *tasks;
    struct lt_backlog *ahead;    /* its submitter's */
    const _Atomic int *finisher; /* its origin's */
    int stream;
    uint32_t workers[STARPU_NMAXWORKERS / LT_MASK_BITS + 1]; /* that may run it, where StarPU is told so */
    struct starpu_codelet *codelet;
    struct lt_fusion fusion;
    struct lt_mail {
        struct lt_mailbox *to; /* or NULL */
        int buffer, count;
    } mail;
};

static inline double lt_seconds_at_home(const lattask_task_info *task)
{
    return lt_is_gpu(task->home) ? task->gpu_seconds : task->cpu_seconds;
}

/* -1 unless a GPU has taken the job over. */
static inline int lt_finisher_of(const _Atomic int *finisher)
{
    return finisher != NULL ? *finisher : -1;
}

/* Each operation has its own StarPU codelet, so that policies, statistics and traces can tell them apart. */
struct starpu_codelet *lt_codelet_named(struct lt_tasks *tasks, const char *name);
void lt_free_codelets(struct lt_tasks *tasks);

/* Takes the task. Where StarPU cannot have it, the runtime has lost a task. */
void lt_task_submit(struct lt_task *ours);

/* Submits, or else destroys, a task of an application's own codelet that has its buffers and no callback. */
void lt_tasks_add_guest(struct lt_tasks *tasks, struct starpu_task *task,
                        const struct lattask_task_info *description);

/* The worker that the task's tile lives with, or -1 for a task that has no tile. */
int lt_task_home(const struct starpu_task *task);

/* Whether it is of a job on the cores beside a GPU. The other cores must stay free to feed that. */
bool lt_task_is_aside(const struct starpu_task *task);

/* Whether it is a task of steps, in a runtime whose GPUs cannot hold their data. */
bool lt_task_spills(const struct starpu_task *task);

#endif
