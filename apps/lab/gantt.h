/* A study as one page: its table, and a Gantt chart of each trial. */
#ifndef APP_LAB_GANTT_H
#define APP_LAB_GANTT_H

#include <stdbool.h>
#include <stdio.h>

/* For lattask_output_write(), with the command's report while its trials still have their bars. */
bool app_gantt_fill(FILE *file, void *context);

#endif
