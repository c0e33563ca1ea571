/* For POSIX's timed waits, which take the time at which they end. */
#ifndef LT_RUNTIME_BASE_DEADLINE_H
#define LT_RUNTIME_BASE_DEADLINE_H

#include <time.h>

static inline struct timespec lt_deadline_in(long nanoseconds)
{
    const long second = 1000000000;
    struct timespec end;
    (void)clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + nanoseconds) / second;
    end.tv_nsec = (end.tv_nsec + nanoseconds) % second;
    return end;
}

#endif
