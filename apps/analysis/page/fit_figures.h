/* The plots of fits, and of what follows from them, each from its part of a summary. */
#ifndef APP_ANALYSIS_PAGE_FIT_FIGURES_H
#define APP_ANALYSIS_PAGE_FIT_FIGURES_H

#include <jansson.h>

/* The folded correlator, and the effective mass where there is one. */
void app_draw_fit(FILE *file, const json_t *fit);

/* Of one pair of quarks. */
void app_draw_taste_splittings(FILE *file, const json_t *splittings);

/* V(r), and how r0 depends on the first time. */
void app_draw_potential(FILE *file, const json_t *potential);

#endif
