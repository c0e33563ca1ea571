/* The static potential, from the decay of Wilson loops in time. */
#ifndef APP_ANALYSIS_FIT_POTENTIAL_H
#define APP_ANALYSIS_FIT_POTENTIAL_H

#include "analysis/table.h"
#include "options.h"

/* A new object, whose keys docs/fits.md lists. */
json_t *app_describe_potential(const struct table *table, const struct series *series,
                               const struct fit_options *options);

#endif
