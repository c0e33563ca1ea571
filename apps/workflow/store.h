/* A campaign's output folder, whose format docs/workflows.md states. Every file there is written whole or not
 * at all, so reading needs no lock. */
#ifndef APP_WORKFLOW_STORE_H
#define APP_WORKFLOW_STORE_H

#include "cli/paths.h"

#define INDEX_FILE "campaign.json"
#define HDF5_FILE "results.h5"
#define ROWS_FILE "results.txt"
#define PAGE_FILE "report.html"

enum { STORE_SCHEMA = 1 };

/* Whether the folder has a file of this name beside the configurations' folders. */
bool app_store_reserves(const char *name);

/* `*index` is NULL where the folder has none. Fails where it is no index that this version can read. */
bool app_store_read_index(const char *folder, json_t **index, struct failure *failure);

/* For free(). */
char *app_store_result_path(const char *folder, const char *configuration, const char *step);

/* `*result` is NULL where there is none that is whole. Fails where it cannot be read, or is of a later
 * schema. */
bool app_store_read_result(const char *folder, const char *configuration, const char *step, json_t **result,
                           struct failure *failure);

/* `*mark` is NULL where the file is missing or no JSON. Fails as the last does. */
bool app_store_read_mark(const char *path, json_t **mark, struct failure *failure);

json_t *app_provenance_of(const json_t *result);

#endif
