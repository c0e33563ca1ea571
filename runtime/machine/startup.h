/* Starts StarPU on the cores and GPUs that are this process's to use. One thread at a time may call these. */
#ifndef LT_RUNTIME_MACHINE_STARTUP_H
#define LT_RUNTIME_MACHINE_STARTUP_H

#include "runtime/base/environment.h"
#include "runtime/machine/share.h"

struct starpu_sched_policy;

/* The caller restores the environment. After a failure there is nothing to stop. */
void lt_starpu_start(const lattask_runtime_options *options, struct starpu_sched_policy *policy,
                     const struct lt_share *share, struct lt_environment *environment);
void lt_starpu_stop(void);

#endif
