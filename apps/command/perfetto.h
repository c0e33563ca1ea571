/* A job's trace in the Trace Event Format, which Perfetto and Chrome open. */
#ifndef APP_COMMAND_PERFETTO_H
#define APP_COMMAND_PERFETTO_H

#include "job.h"

/* Any rank but the first adds its number to the path. The second waits for all tasks. */
bool app_perfetto_check(struct job *job, const char *path);
bool app_perfetto_write(struct job *job, const char *path);

/* A new array of the workers' names, as traces and charts show them. */
json_t *app_name_workers(const lattask_runtime *runtime);

#endif
