/* The report as one HTML page, which has no script and needs no other file. */
#ifndef APP_ANALYSIS_PAGE_PAGE_H
#define APP_ANALYSIS_PAGE_PAGE_H

#include <stdbool.h>
#include <stdio.h>

/* For lattask_output_write(), with the command's report. */
bool app_page_fill(FILE *file, void *context);

#endif
