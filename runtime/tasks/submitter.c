#include "runtime/tasks/submitter.h"

static _Thread_local struct lt_submitter *own_submitter;

void lt_submitter_open(struct lt_submitter *submitter, struct lt_tasks *tasks, int threads)
{
    *submitter = (struct lt_submitter){tasks, .origin = LT_NO_ORIGIN, .ahead = lt_backlog_new(),
                                       .most_ahead = (threads > 4 ? 4 : 16) * LT_MAX_STEPS};
}

void lt_submitter_close(struct lt_submitter *submitter)
{
    if (submitter->ahead != NULL)
        lt_backlog_wait(submitter->ahead, 0);
    lt_backlog_free(submitter->ahead);
    lt_mailbox_free(submitter->mailbox);
}

struct lt_submitter *lt_submitter(struct lt_tasks *tasks)
{
    return own_submitter != NULL && own_submitter->tasks == tasks ? own_submitter : &tasks->submitter;
}

struct lt_submitter *lt_submit_through(struct lt_submitter *submitter)
{
    struct lt_submitter *before = own_submitter;
    own_submitter = submitter;
    return before;
}
