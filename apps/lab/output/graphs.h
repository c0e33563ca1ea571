/* A trial's task graph as files: for Graphviz, and in WfCommons' WfFormat for workflow simulators. */
#ifndef APP_LAB_OUTPUT_GRAPHS_H
#define APP_LAB_OUTPUT_GRAPHS_H

#include "lab/trial.h"

/* Whether the files may be written, whose paths are `stem` and an ending. */
bool app_graphs_check(struct job *job, const char *stem);

/* `metrics` is from app_measure_schedule(). */
bool app_graphs_write(struct job *job, const struct trial *trial, const lattask_trace *trace,
                      const json_t *metrics);

#endif
