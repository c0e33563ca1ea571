/* What a trace says of its schedule. */
#ifndef APP_LAB_METRICS_H
#define APP_LAB_METRICS_H

#include "analysis/page/plot.h"
#include "command/job.h"

/* A new object with the makespan, idle time, bytes moved and bounds, and `workers` and `bars` for a Gantt
 * chart. */
json_t *app_measure_schedule(const lattask_runtime *runtime, const lattask_trace *trace);

/* A trial's shortest and longest makespan. */
struct range app_makespans_of(const json_t *trial);

/* Its makespan over the least of its workload's, among these trials. */
double app_slowdown_of(const json_t *trial, const json_t *trials);

bool app_same_workload(const json_t *trial, const json_t *other);

#endif
