/* Counts the work on a runtime's data that StarPU has been handed and has not ended: each step of a task,
 * each message and each transfer as one. StarPU's own counts and waits would take in an application's tasks.
 */
#ifndef LT_RUNTIME_DATA_BACKLOG_H
#define LT_RUNTIME_DATA_BACKLOG_H

#include <stdint.h>

/* Only while StarPU runs. Freeing accepts NULL. */
struct lt_backlog *lt_backlog_new(void);
void lt_backlog_free(struct lt_backlog *backlog);

void lt_backlog_add(struct lt_backlog *backlog, int count);

/* For callbacks, as the last thing that they do with the runtime. */
void lt_backlog_remove(struct lt_backlog *backlog, int count);

int lt_backlog_size(const struct lt_backlog *backlog);

/* Until its size is no more than that. */
void lt_backlog_wait(struct lt_backlog *backlog, int most);

/* How long it will take the workers, as predicted. A task takes its time off again before it is removed. */
void lt_backlog_add_time(struct lt_backlog *backlog, int64_t microseconds);
double lt_backlog_seconds(const struct lt_backlog *backlog);

/* A thread whose tasks wait for other ranks must not wait for its fellow threads' too: on those ranks, the
 * fellows may be waiting for its own. So it narrows what it waits for to a backlog of its own, or widens that
 * again with NULL. The first returns the earlier choice, and the second the one to wait for. */
struct lt_backlog *lt_narrow_waits(struct lt_backlog *own);
struct lt_backlog *lt_awaited_part(struct lt_backlog *all);

#endif
