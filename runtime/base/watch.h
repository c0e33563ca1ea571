/* The calling thread's watcher, which may end a long call (lattask_watch). */
#ifndef LT_RUNTIME_BASE_WATCH_H
#define LT_RUNTIME_BASE_WATCH_H

#include <stdbool.h>

/* The time between two questions. */
enum { LT_WATCH_NANOSECONDS = 50000000 };

bool lt_is_watched(void);

/* Asks the watcher if that is due, and tells whether it wants the call to end. */
bool lt_watcher_objects(void);

#endif
