#include "runtime/data/data.h"

#include "runtime/base/error.h"

#include <starpu.h>

#include <stdlib.h>

struct touch {
    struct lt_backlog *backlog;
    starpu_data_handle_t handle;
    int node;
};

static void end_touch(void *argument)
{
    const struct touch touch = *(struct touch *)argument;
    free(argument);
    starpu_data_release_on_node(touch.handle, touch.node);
    lt_backlog_remove(touch.backlog, 1);
}

/* Acquires the data when their turn comes, and lets go at once. */
static void touch(struct lt_backlog *backlog, const struct lt_data *data, int node,
                  enum starpu_data_access_mode mode)
{
    struct touch *own = lt_allocate(1, sizeof *own, "a transfer");
    if (own == NULL)
        return;
    *own = (struct touch){backlog, data->handle, node};
    lt_backlog_add(backlog, 1);
    (void)starpu_data_acquire_on_node_cb(data->handle, node, mode, end_touch, own);
}

void lt_data_move(struct lt_backlog *backlog, const struct lt_data *data, int worker)
{
    touch(backlog, data, (int)starpu_worker_get_memory_node((unsigned)worker), STARPU_R);
}

/* A StarPU with FxT lists the tasks that have read a handle until one writes it, which for an operator's
 * links is never. A writer's lock on no memory empties the list, and leaves all copies valid. */
void lt_data_note_task(struct lt_backlog *backlog, struct lt_data *data, bool writes)
{
    enum { MOST_LISTED = 256 };
    if (writes)
        data->readers = 0;
    else if (++data->readers % MOST_LISTED == 0)
        touch(backlog, data, STARPU_ACQUIRE_NO_NODE, STARPU_RW);
}
