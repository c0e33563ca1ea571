#include "runtime/data/data.h"

#include "runtime/base/clock.h"
#include "runtime/base/error.h"
#include "runtime/machine/machine.h"

#include <starpu.h>

#include <semaphore.h>
#include <stdlib.h>

struct lt_notice {
    struct lt_backlog *backlog;
    starpu_data_handle_t handle;
    int node;
    sem_t has_come;
    _Atomic int holders; /* the callback, and whoever waits */
};

void lt_notice_drop(struct lt_notice *notice)
{
    if (notice != NULL && --notice->holders == 0) {
        (void)sem_destroy(&notice->has_come);
        free(notice);
    }
}

static void end_touch(void *argument)
{
    struct lt_notice *notice = argument;
    struct lt_backlog *backlog = notice->backlog;
    starpu_data_release_on_node(notice->handle, notice->node);
    (void)sem_post(&notice->has_come);
    lt_notice_drop(notice);
    lt_backlog_remove(backlog, 1);
}

/* Acquires the data when their turn comes, and lets go at once. */
static struct lt_notice *touch(struct lt_backlog *backlog, const struct lt_data *data, int node,
                               enum starpu_data_access_mode mode)
{
    struct lt_notice *notice = lt_allocate(1, sizeof *notice, "a transfer");
    if (notice == NULL)
        return NULL;
    *notice = (struct lt_notice){backlog, data->handle, node, .holders = 2};
    (void)sem_init(&notice->has_come, 0, 0);
    lt_backlog_add(backlog, 1);
    (void)starpu_data_acquire_on_node_cb(data->handle, node, mode, end_touch, notice);
    return notice;
}

void lt_data_move(struct lt_backlog *backlog, const struct lt_data *data, int worker)
{
    lt_notice_drop(touch(backlog, data, (int)lt_memory_of(worker), STARPU_R));
}

struct lt_notice *lt_data_notice(struct lt_backlog *backlog, const struct lt_data *data, bool after_readers)
{
    return touch(backlog, data, STARPU_ACQUIRE_NO_NODE, after_readers ? STARPU_RW : STARPU_R);
}

bool lt_notice_wait(struct lt_notice *notice, long nanoseconds)
{
    if (nanoseconds == 0)
        return sem_trywait(&notice->has_come) == 0;
    const struct timespec end = lt_deadline_in(nanoseconds);
    return sem_timedwait(&notice->has_come, &end) == 0;
}

/* A StarPU with FxT lists the tasks that have read a handle until one writes it, which for an operator's
 * links is never. A writer's lock on no memory empties the list, and leaves all copies valid. */
void lt_data_note_task(struct lt_backlog *backlog, struct lt_data *data, bool writes)
{
    enum { MOST_LISTED = 256 };
    if (writes)
        data->readers = 0;
    else if (++data->readers % MOST_LISTED == 0)
        lt_notice_drop(lt_data_notice(backlog, data, true));
}
