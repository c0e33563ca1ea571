/* What a trace says of its schedule. */
#ifndef APP_LAB_METRICS_H
#define APP_LAB_METRICS_H

#include "cli/job.h"

/* A new object with the makespan, idle time, bytes moved and bounds, and `workers` and `bars` for a Gantt
 * chart. */
json_t *app_measure_schedule(const lattask_runtime *runtime, const lattask_trace *trace);

#define GRAPH_START "digraph tasks {"

/* For lattask_output_write(), with a trace: the graph with its costs, for Graphviz and its readers. */
bool app_fill_task_graph(FILE *file, void *trace);

#endif
