#include "runtime/base/watch.h"

#include "runtime/base/clock.h"

#include <lattask/runtime.h>

static _Thread_local struct lt_watcher watcher;
static _Thread_local double due; /* by lt_seconds_now() */

void lattask_watch(bool (*gives_up)(void *context), void *context)
{
    watcher = (struct lt_watcher){gives_up, context};
    due = lt_seconds_now() + 1e-9 * LT_WATCH_NANOSECONDS;
}

struct lt_watcher lt_swap_watcher(struct lt_watcher next)
{
    const struct lt_watcher before = watcher;
    watcher = next;
    return before;
}

bool lt_is_watched(void)
{
    return watcher.gives_up != NULL;
}

bool lt_watcher_objects(void)
{
    if (!lt_is_watched() || lt_seconds_now() < due)
        return false;
    due = lt_seconds_now() + 1e-9 * LT_WATCH_NANOSECONDS;
    return watcher.gives_up(watcher.context);
}
