/* A campaign's results in the two forms that analysis tools read: HDF5, and rows of text with tags. */
#ifndef LT_APPS_ANALYSIS_EXPORT_H
#define LT_APPS_ANALYSIS_EXPORT_H

#include "failure.h"

#include <jansson.h>

bool lt_export(const char *folder, const json_t *index, struct failure *failure);

#endif
