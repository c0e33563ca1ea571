/* What the report says of one step on one lattice, in numbers. */
#ifndef LT_APPS_ANALYSIS_SUMMARY_H
#define LT_APPS_ANALYSIS_SUMMARY_H

#include "table.h"

/* A new object, whose keys docs/workflows.md lists. The table has rows, all of one lattice. */
json_t *lt_summarize(const struct table *table, size_t bin);

#endif
