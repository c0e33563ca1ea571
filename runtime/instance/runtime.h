/* A lattask_runtime is one of each of the parts in the folders before this one. Each uses those above it
 * here. */
#ifndef LT_RUNTIME_INSTANCE_RUNTIME_H
#define LT_RUNTIME_INSTANCE_RUNTIME_H

#include "runtime/ranks/ranks.h"

struct lattask_runtime {
    lattask_runtime_info info;
    struct lt_machine machine;
    struct lt_memory memory;
    struct lt_tasks tasks;
    struct lt_ranks ranks;
    bool holds_starpu;
    _Atomic unsigned small_lattices; /* so far, which take turns with the workers */
};

#endif
