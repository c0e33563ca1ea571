/* The report's plots, each from its part of a summary. */
#ifndef LT_APPS_ANALYSIS_FIGURES_H
#define LT_APPS_ANALYSIS_FIGURES_H

#include <jansson.h>

void lt_draw_effective_masses(FILE *file, const json_t *correlators);

/* Its history and its histogram. */
void lt_draw_charge(FILE *file, const json_t *charge, const json_t *configurations);

void lt_draw_flow(FILE *file, const json_t *flow, double reference);

#endif
