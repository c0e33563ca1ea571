/* A task while it takes steps. Consecutive steps of one place share a task, which spares a GPU the idle time
 * between dependent tasks. */
#ifndef LT_RUNTIME_TASKS_FUSION_H
#define LT_RUNTIME_TASKS_FUSION_H

#include "runtime/data/memory.h"
#include "runtime/tasks/step.h"

#include <starpu.h>

enum { LT_MAX_BUFFERS = 2 * LT_MAX_BINDINGS };

struct lt_fusion {
    struct lt_step *first, *last;
    double buffer_bytes;
    int buffers;
    starpu_data_handle_t handles[LT_MAX_BUFFERS];
    enum starpu_data_access_mode modes[LT_MAX_BUFFERS];
    bool untouched[LT_MAX_BUFFERS];
};

/* Fails for a step that no GPU could hold. */
void lt_require_fit(const struct lt_memory *memory, const struct lt_step *step);

bool lt_can_fuse(const struct lt_fusion *fusion, const struct lt_memory *memory, const struct lt_step *step);
void lt_fuse(struct lt_fusion *fusion, struct lt_backlog *backlog, struct lt_step *step);

/* The number of its buffer; the count of buffers where it has no such one. */
int lt_fusion_find(const struct lt_fusion *fusion, const struct lt_data *data);
bool lt_fusion_uses(const struct lt_fusion *fusion, const struct lt_data *data);

#endif
