/* A study's report for people: as a table, and as a page that has Gantt charts too. */
#ifndef APP_LAB_OUTPUT_DISPLAY_H
#define APP_LAB_OUTPUT_DISPLAY_H

#include <jansson.h>
#include <stdbool.h>

void app_print_study(const json_t *report);

/* For lattask_output_write(), with the report while its trials still have their bars. */
bool app_fill_study_page(FILE *file, void *context);

#endif
