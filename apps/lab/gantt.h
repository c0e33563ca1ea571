/* A study as one page: its table, and a Gantt chart of each trial. */
#ifndef LT_APPS_LAB_GANTT_H
#define LT_APPS_LAB_GANTT_H

#include <stdbool.h>
#include <stdio.h>

/* For lattask_output_write(), with the command's report while its trials still have their bars. */
bool lt_gantt_fill(FILE *file, void *context);

#endif
