/* A temporary folder for what a studied workflow writes. It goes when the command ends, in whatever way. */
#ifndef APP_LAB_SCRATCH_H
#define APP_LAB_SCRATCH_H

#include "command/job.h"

#include <limits.h>

/* Starts as zeros. Every rank makes each call, and has the same path. */
struct scratch {
    char path[PATH_MAX];
    pid_t remover; /* a process that removes it once `lifeline` is closed; 0 for none */
    int lifeline;
};

bool app_scratch_open(struct scratch *scratch, struct job *job);
void app_scratch_close(const struct scratch *scratch);

void app_scratch_empty(const char *path);

#endif
