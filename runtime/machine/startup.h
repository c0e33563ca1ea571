/* StarPU runs once per process: the first runtime starts it and the last one stops it, unless the application
 * has started it and so will stop it too. */
#ifndef LT_RUNTIME_MACHINE_STARTUP_H
#define LT_RUNTIME_MACHINE_STARTUP_H

#include "runtime/machine/share.h"

/* Whether the caller now has to call lt_starpu_release(). */
bool lt_starpu_hold(lattask_runtime *runtime, const lattask_runtime_options *options,
                    const struct lt_share *share);
void lt_starpu_release(void);

#endif
