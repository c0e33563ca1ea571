/* Launches runs of short steps that keep coming back, such as a solver's iteration, as one CUDA graph. One
 * thread launches for all of a GPU's streams, and kernel by kernel it could keep only one of them busy.
 *
 * A step comes back if its kernel, its arguments and the addresses of its data are the same to the byte. */
#ifndef LT_RUNTIME_TASKS_REPLAY_H
#define LT_RUNTIME_TASKS_REPLAY_H

#include "runtime/machine/cost_model.h"
#include "runtime/tasks/step.h"

/* One worker's. They start as NULL. */
struct lt_recordings;

/* Launches a recorded run that starts with `*steps`, whose data and stream are set, and moves `*steps` past
 * it. False where there is none yet. */
bool lt_replay(struct lt_recordings **recordings, const struct lt_rates *gpu, struct lt_step **steps);
void lt_replay_forget(struct lt_recordings *recordings);

#endif
