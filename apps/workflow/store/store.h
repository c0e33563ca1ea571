/* A campaign's output folder, whose format docs/results.md states. Every file there is written whole or not
 * at all, so reading needs no lock. */
#ifndef APP_WORKFLOW_STORE_STORE_H
#define APP_WORKFLOW_STORE_STORE_H

#include "base/paths.h"

#define INDEX_FILE "campaign.json"
#define CHAINS_FILE ".chains.json"
#define HDF5_FILE "results.h5"
#define ROWS_FILE "results.txt"
#define PAGE_FILE "report.html"
#define REPLACED_FOLDER "replaced"

/* Schema 1 knows a step's files by their sizes alone. The exports have a number of their own. */
enum { STORE_SCHEMA = 2, SCHEMA_OF_SIZES = 1, EXPORT_SCHEMA = 1 };

/* The folder's files beside the configurations' folders. Ends with NULL. */
extern const char *const app_store_files[];

/* Whether one of those has this name, and whether a configuration's folder may need it. */
bool app_store_reserves(const char *name);
bool app_store_reserves_beside_results(const char *name);

/* `*index` is NULL where the folder has none. Fails where it is no index that this version can read. */
bool app_store_read_index(const char *folder, json_t **index, struct failure *failure);

/* The same for a folder that is to be analysed, and so must have one. */
bool app_store_require_index(const char *folder, json_t **index, struct failure *failure);

/* For free(). While the mark is there, the step's files may be of another attempt than its result. */
char *app_store_result_path(const char *folder, const char *configuration, const char *step);
char *app_store_mark_path(const char *folder, const char *configuration, const char *step);
char *app_store_ledger_path(const char *folder, const char *configuration, const char *step);

/* `*result` is NULL where there is none that is whole. Fails where it cannot be read, or is of a later
 * schema. */
bool app_store_read_result(const char *folder, const char *configuration, const char *step, json_t **result,
                           struct failure *failure);

/* A mark, or a ledger's entry. `*note` is NULL where the file is missing or no JSON. Fails as the last does.
 */
bool app_store_read_note(const char *path, json_t **note, struct failure *failure);

/* A new object: the `input` of each result that a configuration has, by step. It passes over the steps that
 * are keys of `except`, which may be NULL, and ends after `most`. */
json_t *app_store_inputs(const char *folder, const char *configuration, const json_t *except, size_t most);

/* A new reference to one of those, or NULL. */
json_t *app_store_any_input(const char *folder, const char *configuration);

/* A new object: the inputs that the folder's index has, by name. */
json_t *app_store_indexed_inputs(const char *folder);

/* A new object, whose keys are the names of the folder's entries, in order. */
json_t *app_store_entries(const char *folder);

json_t *app_provenance_of(const json_t *result);

/* Whether two inputs were given other extents, which makes other fields of one file. */
bool app_extents_differ(const json_t *a, const json_t *b);

#endif
