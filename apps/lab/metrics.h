/* What a trace says of its schedule. */
#ifndef LT_APPS_LAB_METRICS_H
#define LT_APPS_LAB_METRICS_H

#include "job.h"

/* A new object with the makespan, idle time, bytes moved and bounds, and `workers` and `bars` for a Gantt
 * chart. */
json_t *lt_measure_schedule(const lattask_runtime *runtime, const lattask_trace *trace);

#define GRAPH_START "digraph tasks {"

/* For lattask_output_write(), with a trace: the graph with its costs, for Graphviz and its readers. */
bool lt_fill_task_graph(FILE *file, void *trace);

#endif
