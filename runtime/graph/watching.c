#include "runtime/graph/watching.h"

#include "runtime/base/clock.h"
#include "runtime/base/error.h"

#include <errno.h>

static bool is_given_up(void *context)
{
    const struct lt_graph_run *run = context;
    return run->is_given_up;
}

static bool ask_watcher(void *context)
{
    struct lt_graph_run *run = context;
    if (!run->is_given_up && run->watcher.gives_up(run->watcher.context))
        run->is_given_up = true;
    return run->is_given_up;
}

/* Several ranks must stay in step, so they ignore the answer. */
void lt_graph_watch_begin(lattask_graph *graph)
{
    if (lt_is_watched() && !lt_is_spread(graph))
        graph->run.watcher = lt_swap_watcher((struct lt_watcher){ask_watcher, &graph->run});
}

void lt_graph_watch_end(lattask_graph *graph)
{
    if (graph->run.watcher.gives_up != NULL)
        lt_swap_watcher(graph->run.watcher);
    if (graph->run.is_given_up)
        lt_fail(LATTASK_ERROR_INTERRUPTED, "the call was given up");
}

void lt_graph_watch_follow(lattask_graph *graph)
{
    if (graph->run.watcher.gives_up != NULL)
        lattask_watch(is_given_up, &graph->run);
}

void lt_await_change(lattask_graph *graph)
{
    if (!lt_is_watched()) {
        (void)pthread_cond_wait(&graph->changed, &graph->lock);
        return;
    }
    const struct timespec end = lt_deadline_in(LT_WATCH_NANOSECONDS);
    (void)pthread_cond_timedwait(&graph->changed, &graph->lock, &end);
    (void)pthread_mutex_unlock(&graph->lock);
    (void)lt_watcher_objects();
    (void)pthread_mutex_lock(&graph->lock);
}

void lt_await_thread(pthread_t thread)
{
    while (lt_is_watched()) {
        const struct timespec end = lt_deadline_in(LT_WATCH_NANOSECONDS);
        if (pthread_timedjoin_np(thread, NULL, &end) != ETIMEDOUT)
            return;
        (void)lt_watcher_objects();
    }
    (void)pthread_join(thread, NULL);
}
