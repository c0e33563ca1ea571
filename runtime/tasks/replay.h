/* Launches runs of short steps that keep coming back, such as a solver's iteration, as one CUDA graph. One
 * thread launches for all of a GPU's streams, and kernel by kernel it could keep only one of them busy.
 *
 * A step comes back if its kernel, its arguments and the addresses of its data are the same to the byte. */
#ifndef LT_RUNTIME_TASKS_REPLAY_H
#define LT_RUNTIME_TASKS_REPLAY_H

#include "runtime/tasks/step.h"

/* A worker's recordings start as NULL. Runs a task's steps, whose data and stream are set. */
void lt_replay_run(struct lt_recordings **recordings, const lattask_runtime *runtime, struct lt_step *steps);
void lt_replay_forget(struct lt_recordings *recordings);

#endif
