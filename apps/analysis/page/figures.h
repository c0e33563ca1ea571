/* The report's plots, each from its part of a summary. */
#ifndef APP_ANALYSIS_PAGE_FIGURES_H
#define APP_ANALYSIS_PAGE_FIGURES_H

#include <jansson.h>

void app_draw_effective_masses(FILE *file, const json_t *correlators);

/* Its history and its histogram. */
void app_draw_charge(FILE *file, const json_t *charge, const json_t *configurations);

void app_draw_flow(FILE *file, const json_t *flow, double reference);

/* Each entry of an estimate against its number. */
void app_draw_list(FILE *file, const char *title, const char *label, const json_t *estimate);

#endif
