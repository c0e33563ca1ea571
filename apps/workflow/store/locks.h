/* How jobs share one output folder: each configuration has a byte of one file, which the job that works on it
 * locks. A lock ends with its process. Where the file system has none, or each node sees only its own, jobs
 * may repeat each other's work: holding a lock never shows that a file is abandoned. */
#ifndef APP_WORKFLOW_STORE_LOCKS_H
#define APP_WORKFLOW_STORE_LOCKS_H

#include "base/failure.h"

#include <jansson.h>

#define LOCK_FILE ".lock"

struct locks {
    const char *folder;
    int descriptor;
};

bool app_locks_open(struct locks *locks, const char *folder, struct failure *failure);
void app_locks_close(struct locks *locks);

/* False where another job has it. NULL stands for the folder's own files, and waits. */
bool app_lock(const struct locks *locks, const char *configuration);
void app_unlock(const struct locks *locks, const char *configuration);

/* Tells other jobs that this one has such a step. False where one that is alive has another under that name,
 * so that each would replace the other's results. */
bool app_lock_recipe(const struct locks *locks, const char *step, const json_t *recipe);

#endif
