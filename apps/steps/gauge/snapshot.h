/* A copy of a gauge field on its way to a file. What is submitted between taking and saving it runs while
 * the file is written. */
#ifndef APP_STEPS_GAUGE_SNAPSHOT_H
#define APP_STEPS_GAUGE_SNAPSHOT_H

#include "command/job.h"

#include <limits.h>

struct snapshot {
    lattask_gauge_write_options writing;
    lattask_field *copy; /* may be NULL at first; the owner frees it */
    char path[PATH_MAX];
    bool waiting;
};

/* Saves an earlier one first. */
bool app_snapshot_take(struct job *job, struct snapshot *snapshot, lattask_field *gauge, const char *path);

/* Does nothing unless one is waiting. */
bool app_snapshot_save(struct job *job, struct snapshot *snapshot);

#endif
