/* A campaign's results in the two forms that analysis tools read: HDF5, and rows of text with tags. */
#ifndef APP_ANALYSIS_EXPORT_EXPORT_H
#define APP_ANALYSIS_EXPORT_EXPORT_H

#include "base/failure.h"
#include "command/progress.h"

#include <jansson.h>

/* `chains` are those of chains.h. Warns of the results that it leaves out. */
bool app_export(const char *folder, const json_t *index, const json_t *chains, struct progress *progress,
                struct failure *failure);

#endif
