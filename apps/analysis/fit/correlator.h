/* The fit of one correlator: its range and its states, by the rules of docs/fits.md. */
#ifndef APP_ANALYSIS_FIT_CORRELATOR_H
#define APP_ANALYSIS_FIT_CORRELATOR_H

#include "folding.h"
#include "options.h"

enum { NO_STATE = -1 };

struct correlator_fit {
    const struct series *series;
    struct folded folded;
    struct state_fit fit; /* without states where there is none */
    int wanted;           /* the state of the particle that the correlator is for, or NO_STATE */
    unsigned flaws;
};

struct correlator_fit app_fit_correlator(const struct table *table, const struct series *series,
                                         const struct fit_options *options);
void app_correlator_fit_free(struct correlator_fit *correlator);

/* Whether it has a fit of its particle, at rest; and whether both have, with the same quarks. */
bool app_is_fitted_at_rest(const struct correlator_fit *correlator);
bool app_fits_belong_together(const struct correlator_fit *a, const struct correlator_fit *b);

#endif
