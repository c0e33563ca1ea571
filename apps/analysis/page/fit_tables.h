/* The parts of the page that show fits, and what follows from them. */
#ifndef APP_ANALYSIS_PAGE_FIT_TABLES_H
#define APP_ANALYSIS_PAGE_FIT_TABLES_H

#include <jansson.h>
#include <stdbool.h>

/* A summary's masses, decay constants and taste splittings, as far as it has any. */
void app_print_spectrum(FILE *file, const json_t *summary);

void app_print_fit(FILE *file, const json_t *correlator, bool is_open);
void app_print_potential(FILE *file, const json_t *potential);

/* A table's cell, unless `time` is NULL. */
void app_print_autocorrelation(FILE *file, const json_t *time);

/* Where the bins are too short for a summary's slowest quantity. */
void app_warn_of_autocorrelation(FILE *file, const json_t *summary, long long bin);

#endif
