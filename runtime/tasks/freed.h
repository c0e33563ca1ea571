/* Data that were freed while a thread's open task uses them. StarPU must get that task first, so their
 * handles wait here. Meanwhile new data of the same size take them over, and a loop over temporaries needs
 * the memory of one turn. */
#ifndef LT_RUNTIME_TASKS_FREED_H
#define LT_RUNTIME_TASKS_FREED_H

#include "runtime/data/memory.h"
#include "runtime/tasks/step.h"

enum { LT_MAX_FREED = 64 };

struct lt_freed {
    int count;
    struct lt_data items[LT_MAX_FREED];
};

/* Takes retired data, unless it would then hold more than the memory's slack. */
bool lt_freed_keep(struct lt_freed *freed, struct lt_memory *memory, struct lt_data *data);

/* For a step that is about to join the task. */
void lt_freed_recycle(struct lt_freed *freed, struct lt_memory *memory, const struct lt_step *step);

/* Once the task is submitted. */
void lt_freed_reclaim(struct lt_freed *freed, struct lt_memory *memory);

#endif
