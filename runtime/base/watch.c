#include "runtime/base/watch.h"

#include <lattask/runtime.h>

#include <time.h>

static _Thread_local struct {
    bool (*gives_up)(void *context);
    void *context;
    int64_t due;
} watcher;

static int64_t nanoseconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void lattask_watch(bool (*gives_up)(void *context), void *context)
{
    watcher.gives_up = gives_up;
    watcher.context = context;
    watcher.due = nanoseconds() + LT_WATCH_NANOSECONDS;
}

bool lt_is_watched(void)
{
    return watcher.gives_up != NULL;
}

bool lt_watcher_objects(void)
{
    if (!lt_is_watched() || nanoseconds() < watcher.due)
        return false;
    watcher.due = nanoseconds() + LT_WATCH_NANOSECONDS;
    return watcher.gives_up(watcher.context);
}
