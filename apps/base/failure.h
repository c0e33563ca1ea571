/* Why a command failed, and the exit status that says so. */
#ifndef APP_BASE_FAILURE_H
#define APP_BASE_FAILURE_H

#include <stdbool.h>

enum exit_status { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

enum { MAX_OPTION_NAME = 63 };

struct failure {
    enum exit_status status;
    bool is_on_all_ranks;             /* for certain, so that they can go on together */
    char option[MAX_OPTION_NAME + 1]; /* the name of the one that is at fault, or empty */
    char message[8192];               /* holds the longest path and a cause */
};

/* Keeps the first failure. */
__attribute__((format(printf, 3, 4))) void app_failure_set(struct failure *failure, enum exit_status status,
                                                           const char *format, ...);

/* Says after a failure's cause what the user can do. */
__attribute__((format(printf, 2, 3))) void app_failure_advise(struct failure *failure, const char *format,
                                                              ...);

/* Both are false, so that a check can end with `return FAIL(...)`. */
#define FAIL(failure, ...) (app_failure_set(failure, STATUS_FAILED, __VA_ARGS__), false)
#define MISUSE(failure, ...) (app_failure_set(failure, STATUS_USAGE, __VA_ARGS__), false)

#endif
