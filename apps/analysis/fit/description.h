/* A correlator's fit as JSON, with all that it takes to draw it, or to repeat it elsewhere. */
#ifndef APP_ANALYSIS_FIT_DESCRIPTION_H
#define APP_ANALYSIS_FIT_DESCRIPTION_H

#include "correlator.h"

/* New objects, whose keys docs/fits.md lists. The second is the estimate of a state's mass. */
json_t *app_describe_fit(const struct correlator_fit *correlator);
json_t *app_describe_mass(const struct state_fit *fit, int state);

#endif
