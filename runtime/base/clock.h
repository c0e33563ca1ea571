/* Real time, which is not StarPU's in a simulation. */
#ifndef LT_RUNTIME_BASE_CLOCK_H
#define LT_RUNTIME_BASE_CLOCK_H

#include <time.h>

/* From some fixed start. */
static inline double lt_seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* For POSIX's timed waits, which take the time at which they end. */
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
