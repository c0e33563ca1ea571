/* The workers' side of a task: runs its steps, tuned or replayed, and notes what goes wrong. */
#ifndef LT_RUNTIME_TASKS_RUNNER_H
#define LT_RUNTIME_TASKS_RUNNER_H

#include "runtime/machine/machine.h"
#include "runtime/tasks/step.h"

struct lt_runner {
    const struct lt_machine *machine;
    struct lt_tuner *tuner;            /* NULL where tuning is off */
    struct lt_recordings **recordings; /* by worker, where a GPU has several streams */
    _Atomic bool interrupted;          /* steps that have not begun are dropped */
    const char *_Atomic device_failure;
};

/* Closing follows even where opening has failed, once all tasks have run. */
void lt_runner_open(struct lt_runner *runner, const struct lt_machine *machine, bool tunes);
void lt_runner_close(struct lt_runner *runner);

/* `buffers` are StarPU's for the task. Only a build with CUDA has the second. */
void lt_run_on_cpu(struct lt_runner *runner, struct lt_step *steps, void *buffers[]);
void lt_run_on_gpu(struct lt_runner *runner, struct lt_step *steps, void *buffers[]);

/* For threads that submit or wait: fails after an interrupt, and returns lt_ok(). */
bool lt_require_running(const struct lt_runner *runner);

#endif
