/* Turns steps into StarPU tasks. A thread has one open task, which takes steps until it is full or someone
 * waits. Its tasks are submitted in the order of their steps. */
#ifndef LT_RUNTIME_TASKS_TASK_H
#define LT_RUNTIME_TASKS_TASK_H

#include "runtime/tasks/freed.h"
#include "runtime/tasks/mailbox.h"
#include "runtime/tasks/runner.h"

struct starpu_task;
struct lattask_task_info;

/* So many time slices from `first` on, and the margin on either side of those, in every period. A period of 0
 * stands for all slices. */
struct lt_window {
    int first, count, period, margin;
};

struct lt_scope {
    struct lattask_result *gate;
    int iteration; /* counted from 1; 0 outside any */
    bool keeps_label;
    struct lt_window slices;
};

/* The node of a graph that a thread is running. */
struct lt_origin {
    int job, node;               /* -1 for none */
    const char *job_name, *name; /* or NULL; they last only as long as the graph */
    double seconds_left;         /* predicted: of the node's work that is yet to be submitted */
    double seconds_after;        /* and of the longest chain of nodes that follows */
    /* Unless NULL or -1: the GPU that has taken the job over, and gets even its tasks that are submitted. */
    const _Atomic int *finisher;
};

#define LT_NO_ORIGIN ((struct lt_origin){.job = -1, .node = -1})

/* What a thread has under way. Each thread of a graph has its own, and any other uses the runtime's. */
struct lt_submitter {
    struct lt_tasks *tasks;
    int lane; /* picks its stream on each GPU */
    int line; /* on which it speaks with other ranks */
    struct lt_origin origin;
    struct lt_backlog *ahead; /* its own tasks, so that a slow thread's hold no other up */
    int most_ahead;           /* beyond so many steps a flush waits, since each holds a few kilobytes */
    struct lt_scope scope;
    struct lt_task *open_task;
    double task_seconds; /* at which that one is full */
    struct lt_freed freed;
    uint64_t waits;             /* for data, so far */
    struct lt_mailbox *mailbox; /* NULL without a GPU, and for a graph's threads, which sleep as they wait */
};

/* Is shown each step of a dry run, described as a task of its own. */
typedef void lt_step_counter(void *context, const struct lattask_task_info *step, bool is_gated);

struct lt_tasks {
    const struct lt_machine *machine;
    struct lt_memory *memory;
    struct lt_runner runner;
    struct lt_tracer *tracer; /* NULL where nothing is traced */
    struct lt_calibration *calibration;
    bool fuse;
    lt_step_counter *counter; /* unless NULL, gets the steps in place of StarPU */
    void *counter_context;
    struct lt_submitter submitter;
    _Atomic bool lost_a_task; /* so later ones would read data that nothing has written */

    pthread_mutex_t lock;         /* on the totals, and on adding a codelet */
    lattask_runtime_info *totals; /* whose tasks, flops and bytes it counts */
    struct lt_named_codelet *_Atomic codelets;
};

/* Closing follows even where opening has failed, once lt_tasks_wait() has returned. */
void lt_tasks_open(struct lt_tasks *tasks, struct lt_memory *memory, const lattask_runtime_options *options,
                   lattask_runtime_info *totals);
void lt_tasks_close(struct lt_tasks *tasks);

/* For one of so many threads. Closing waits for its tasks, and follows even where opening has failed. */
void lt_submitter_open(struct lt_submitter *submitter, struct lt_tasks *tasks, int threads);
void lt_submitter_close(struct lt_submitter *submitter);

/* The calling thread's. */
struct lt_submitter *lt_submitter(struct lt_tasks *tasks);

/* Gives the calling thread its own, or none for NULL, and returns what it had. */
struct lt_submitter *lt_submit_through(struct lt_submitter *submitter);

/* Takes the step, which may be NULL; with an error pending it is dropped. */
void lt_tasks_add(struct lt_tasks *tasks, struct lt_step *step);

/* Of a task that the thread would begin now, with no steps yet. */
struct lattask_task_info lt_describe_origin(const struct lt_submitter *submitter, struct lt_place place);

/* Submits, or else destroys, a task of an application's own codelet that has its buffers and no callback. */
void lt_tasks_add_guest(struct lt_tasks *tasks, struct starpu_task *task,
                        const struct lattask_task_info *description);

/* Hands StarPU this thread's open task. */
void lt_tasks_flush(struct lt_tasks *tasks);

/* The same before a wait or a transfer, and tells whether that can go ahead. It cannot in a dry run, and
 * fails where a task was lost, whose output StarPU would abort for. */
bool lt_tasks_hand_over(struct lt_tasks *tasks);

/* Has the open task end by filling this thread's mailbox with the first numbers of `data`. It tells whether
 * it could: that takes a task that uses the data on a GPU. */
bool lt_tasks_mail(struct lt_tasks *tasks, const struct lt_data *data, size_t count);

/* For long waits and long work on the host: fails after an interrupt, or where the thread's watcher gives up.
 * Returns lt_ok(). */
bool lt_tasks_go_on(struct lt_tasks *tasks);

/* Flushes, and waits for the runtime's tasks, messages and transfers, but for none of the application's. */
void lt_tasks_wait(struct lt_tasks *tasks);

/* Gives `data` a handle of this size that lives with the worker `home`, unless it has one. The content of
 * another size is lost. It waits while much that was freed is still in use. */
void lt_data_reserve(struct lt_tasks *tasks, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse);

/* Frees the memory after the steps that use it. The open task goes on, unless it would keep too much. */
void lt_data_discard(struct lt_tasks *tasks, struct lt_data *data);

/* The worker that the task's tile lives with, or -1 for a task that has no tile. */
int lt_task_home(const struct starpu_task *task);

/* Whether it is of a job on the cores beside a GPU. The other cores must stay free to feed that. */
bool lt_task_is_aside(const struct starpu_task *task);

/* Whether it is a task of steps, in a runtime whose GPUs cannot hold their data. */
bool lt_task_spills(const struct starpu_task *task);

#endif
