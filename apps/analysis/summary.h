/* What the report says of one step on one lattice, in numbers. */
#ifndef APP_ANALYSIS_SUMMARY_H
#define APP_ANALYSIS_SUMMARY_H

#include "fit/options.h"
#include "table.h"

/* A new object, whose keys docs/results.md lists. The table has rows, all of one lattice. */
json_t *app_summarize(const struct table *table, const struct fit_options *options);

#endif
