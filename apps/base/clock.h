#ifndef APP_BASE_CLOCK_H
#define APP_BASE_CLOCK_H

#include <time.h>

/* On a clock that never steps. */
static inline double app_wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
