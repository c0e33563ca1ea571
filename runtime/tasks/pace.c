#include "runtime/tasks/pace.h"

#include "runtime/base/watch.h"

#include <starpu.h>

#include <math.h>

/* As a share of what a watched thread may have submitted: a second's work, which still runs once it has given
 * up, and fewer steps than make a flush wait. */
static double lead(const struct lt_tasks *tasks)
{
    const struct lt_backlog *backlog = tasks->memory->backlog;
    return fmax(lt_backlog_seconds(backlog), lt_backlog_size(backlog) / (0.75 * LT_MAX_STEPS_AHEAD));
}

void lt_keep_pace(struct lt_tasks *tasks)
{
    if (lt_is_watched() && tasks->counter == NULL && lead(tasks) > 1)
        while (lt_tasks_go_on(tasks) && lead(tasks) > 0.75)
            starpu_usleep(1000);
}
