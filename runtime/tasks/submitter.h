/* The threads that submit a runtime's tasks: what each has of its own, and what they share. */
#ifndef LT_RUNTIME_TASKS_SUBMITTER_H
#define LT_RUNTIME_TASKS_SUBMITTER_H

#include "runtime/tasks/freed.h"
#include "runtime/tasks/mailbox.h"
#include "runtime/tasks/runner.h"

struct lattask_task_info;

enum { LT_MAX_STEPS = 1024 }; /* of a task */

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

/* For one of so many threads. Closing waits for its tasks, and follows even where opening has failed. */
void lt_submitter_open(struct lt_submitter *submitter, struct lt_tasks *tasks, int threads);
void lt_submitter_close(struct lt_submitter *submitter);

/* The calling thread's. */
struct lt_submitter *lt_submitter(struct lt_tasks *tasks);

/* Gives the calling thread its own, or none for NULL, and returns what it had. */
struct lt_submitter *lt_submit_through(struct lt_submitter *submitter);

#endif
