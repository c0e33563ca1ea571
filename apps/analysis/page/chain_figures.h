/* The report's part on a chain of trajectories. */
#ifndef APP_ANALYSIS_PAGE_CHAIN_FIGURES_H
#define APP_ANALYSIS_PAGE_CHAIN_FIGURES_H

#include <jansson.h>

/* Its history and its figures after thermalization, from an object of chains.h. */
void app_draw_chain(FILE *file, const json_t *chain);

#endif
