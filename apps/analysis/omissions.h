/* Where the exports and the report differ from all that a campaign's folder holds. */
#ifndef APP_ANALYSIS_OMISSIONS_H
#define APP_ANALYSIS_OMISSIONS_H

#include "command/progress.h"
#include "table.h"

/* A new object of arrays. It has the `configurations` and the `steps` with results that the index lacks. */
json_t *app_omissions_find(const char *folder, const json_t *index);

/* Adds a table's `outdated` and `unchecked` results to those two arrays. */
void app_omissions_add(json_t *omissions, const struct table *table);

/* Warns of them, and returns those warnings as a new array. */
json_t *app_omissions_warn(const json_t *omissions, const char *folder, struct progress *progress);

#endif
