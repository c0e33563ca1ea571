/* A campaign's results in the two forms that analysis tools read: HDF5, and rows of text with tags. */
#ifndef APP_ANALYSIS_EXPORT_H
#define APP_ANALYSIS_EXPORT_H

#include "cli/failure.h"

#include <jansson.h>

bool app_export(const char *folder, const json_t *index, struct failure *failure);

#endif
