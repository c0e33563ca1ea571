/* Gantt charts, as SVG inside a page. */
#ifndef APP_LAB_OUTPUT_GANTT_H
#define APP_LAB_OUTPUT_GANTT_H

#include <lattask/trace.h>

#include <jansson.h>

/* A new array, for a trial's `bars`. Tasks that are too short to see share one. */
json_t *app_gantt_bars(const lattask_trace *trace, double start, double makespan);

/* The rules for a page's style element. */
extern const char app_gantt_style[];

/* One whose axis is so many seconds long. */
void app_gantt_draw(FILE *file, const json_t *trial, double axis);

#endif
