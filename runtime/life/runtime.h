/* The state behind a lattask_runtime. */
#ifndef LT_RUNTIME_LIFE_RUNTIME_H
#define LT_RUNTIME_LIFE_RUNTIME_H

#include "runtime/machine/machine.h"

#include <pthread.h>

struct lt_scope {
    struct lattask_result *gate;
    int iteration; /* counted from 1; 0 outside any */
    bool keeps_label;
};

/* What a thread has under way. Each thread of a graph has its own, and any other uses the runtime's. */
struct lt_submitter {
    lattask_runtime *runtime;
    int lane; /* picks its stream on each GPU */
    struct lt_scope scope;
    struct lt_task *open_task; /* still taking steps */
    double task_seconds;       /* at which that one is full */
};

struct lattask_runtime {
    lattask_runtime_info info;
    struct lt_machine machine;
    struct lt_tuner *tuner;            /* NULL where tuning is off */
    struct lt_recordings **recordings; /* by worker, where a GPU has several streams */
    struct lt_ranks *ranks;            /* NULL for one process */
    struct lt_tracer *tracer;          /* NULL where nothing is traced */
    struct lt_calibration *calibration;
    double cpu_share;
    lattask_devices devices;
    bool fuse;
    bool follows_homes;   /* the policy does */
    bool tiles_stay_home; /* whether tiles with homes in one memory can count on meeting there */
    bool holds_starpu;
    struct lt_submitter submitter;

    pthread_mutex_t lock; /* on the counts of memory and work, and on adding a codelet */
    double live_bytes;
    struct lt_named_codelet *_Atomic codelets;
    _Atomic unsigned small_lattices;
    _Atomic int queued_steps;
    _Atomic int touches;      /* of data, by no task, that are under way */
    _Atomic bool lost_a_task; /* so later ones would read data that nothing has written */
    _Atomic bool interrupted;
    const char *_Atomic device_failure;
};

struct lt_submitter *lt_submitter(lattask_runtime *runtime);

/* Gives the calling thread its own, or none for NULL, and returns what it had. */
struct lt_submitter *lt_submit_through(struct lt_submitter *submitter);

/* Fails once the runtime is interrupted, and returns lt_ok(). */
bool lt_require_running(const lattask_runtime *runtime);

#endif
