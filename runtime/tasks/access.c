#include "runtime/tasks/access.h"

#include "runtime/base/error.h"
#include "runtime/base/watch.h"
#include "runtime/machine/gpu_devices.h"

#include <starpu.h>

#include <sched.h>

/* A short wait for a GPU does not sleep, since that would idle for as long as this thread takes to wake. */
static const double awake_microseconds = 2000;

/* StarPU's own wait cannot be given up, so a watched thread first waits for a notice. */
static void wait_under_watch(struct lt_tasks *tasks, const struct lt_data *data, enum lattask_access access)
{
    const double awake_until = starpu_timing_now() + (tasks->machine->gpus > 0 ? awake_microseconds : 0);
    struct lt_notice *notice = lt_data_notice(tasks->memory->backlog, data, access != LATTASK_READ);
    while (lt_tasks_go_on(tasks) &&
           !lt_notice_wait(notice, starpu_timing_now() < awake_until ? 0 : LT_WATCH_NANOSECONDS))
        (void)sched_yield();
    lt_notice_drop(notice);
}

static bool acquire(struct lt_tasks *tasks, struct lt_data *data, int node, enum lattask_access access)
{
    static const enum starpu_data_access_mode modes[] = {
        [LATTASK_READ] = STARPU_R, [LATTASK_WRITE] = STARPU_W, [LATTASK_UPDATE] = STARPU_RW};
    if (!lt_ok() || !lt_tasks_hand_over(tasks))
        return false;
    lt_submitter(tasks)->waits++;
    if (node != STARPU_ACQUIRE_NO_NODE)
        lt_memory_expect_on(tasks->memory, data, (unsigned)node);
    lt_gpu_shun_unused();
    if ((access == LATTASK_READ || node == STARPU_ACQUIRE_NO_NODE) && lt_is_watched() && !LT_SIMULATED)
        wait_under_watch(tasks, data, access);
    if (!lt_ok())
        return false;
    if (starpu_data_acquire_on_node(data->handle, node, modes[access]) != 0) {
        lt_fail(LATTASK_ERROR_ARGUMENT, "a task or its callback cannot wait for a result");
        return false;
    }
    const char *failure = tasks->runner.device_failure;
    if (failure != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "a task failed: %s", failure);
    if (!lt_require_running(&tasks->runner)) /* only now, since tasks may have been dropped during the wait */
        starpu_data_release_on_node(data->handle, node);
    return lt_ok();
}

void *lt_data_acquire(struct lt_tasks *tasks, struct lt_data *data, unsigned node, enum lattask_access access)
{
    if (!acquire(tasks, data, (int)node, access))
        return NULL;
    void *memory = starpu_data_handle_to_pointer(data->handle, node);
    if (!data->written && !tasks->machine->memories[node].on_gpu)
        lt_prefer_huge_pages(memory, data->bytes);
    lt_data_note_written(data);
    return memory;
}

void lt_data_release(struct lt_data *data, unsigned node)
{
    starpu_data_release_on_node(data->handle, (int)node);
}

/* The watcher is asked first, since it may use the mailbox itself. */
const double *lt_data_await_mail(struct lt_tasks *tasks, struct lt_data *data, size_t count)
{
    if (!lt_ok() || !lt_tasks_go_on(tasks) || !lt_tasks_mail(tasks, data, count) ||
        !lt_tasks_hand_over(tasks))
        return NULL;
    const struct lt_mailbox *mailbox = lt_submitter(tasks)->mailbox;
    const double awake_until = starpu_timing_now() + awake_microseconds;
    while (!lt_mailbox_is_full(mailbox)) {
        if (starpu_timing_now() > awake_until)
            return NULL;
        (void)sched_yield();
    }
    lt_submitter(tasks)->waits++;
    return mailbox->numbers;
}

void lt_data_wait(struct lt_tasks *tasks, struct lt_data *data, enum lattask_access awaited)
{
    if (lt_data_await_mail(tasks, data, 0) == NULL &&
        acquire(tasks, data, STARPU_ACQUIRE_NO_NODE,
                awaited == LATTASK_WRITE ? LATTASK_READ : LATTASK_UPDATE))
        starpu_data_release_on_node(data->handle, STARPU_ACQUIRE_NO_NODE);
}

void lt_data_fetch(struct lt_tasks *tasks, struct lt_data *data, int worker)
{
    if (lt_tasks_hand_over(tasks))
        lt_data_move(tasks->memory->backlog, data, worker);
}
