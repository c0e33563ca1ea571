/* A run in WfFormat 1.5. A machine is a worker, and a file is one content of a buffer. */
#ifndef APP_LAB_OUTPUT_WFFORMAT_H
#define APP_LAB_OUTPUT_WFFORMAT_H

#include "lab/trial.h"

struct traced_run {
    const struct trial *trial;
    const lattask_trace *trace;
    const json_t *metrics;
};

/* For lattask_output_write(), with a traced run. */
bool app_fill_wfformat(FILE *file, void *context);

bool app_is_wfformat(const char *path);

#endif
