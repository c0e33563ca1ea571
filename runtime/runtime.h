/* The state behind a lattask_runtime. */
#ifndef LT_RUNTIME_RUNTIME_H
#define LT_RUNTIME_RUNTIME_H

#include "runtime/machine.h"

struct lattask_runtime {
    lattask_runtime_info info;
    struct lt_machine machine;
    struct lt_tuner *tuner; /* NULL where tuning is off */
    lattask_devices devices;
    bool fuse;
    bool tiles_stay_home; /* whether tiles with homes in one memory can count on meeting there */
    bool holds_starpu;

    double live_bytes;
    struct lt_scalars *gate;
    struct lt_task *open_task; /* still taking steps */
    double task_seconds;       /* at which that one is full */
    _Atomic int queued_steps;
    struct lt_named_codelet *codelets;
    bool lost_a_task; /* so later ones would read data that nothing has written */
    const char *_Atomic device_failure;
};

#endif
