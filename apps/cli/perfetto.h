/* A job's trace in the Trace Event Format, which Perfetto and Chrome open. */
#ifndef APP_CLI_PERFETTO_H
#define APP_CLI_PERFETTO_H

#include "job.h"

#define PERFETTO_START "{\"traceEvents\":"

/* Waits for all tasks. Any rank but the first adds its number to the path. */
bool app_perfetto_write(struct job *job, const char *path);

#endif
