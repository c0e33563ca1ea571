/* Paths, and where they lead. */
#ifndef APP_BASE_PATHS_H
#define APP_BASE_PATHS_H

#include "json.h"

const char *app_file_name(const char *path);

/* For free(). */
char *app_path_within(const char *folder, const char *name);

/* For free(): where a path leads, from the root and past all symbolic links, even if it is not there yet.
 * `folders` is an object that remembers those met so far. */
char *app_real_path(const char *path, json_t *folders);

/* By anything, a dangling link too. */
bool app_path_is_taken(const char *path);

#endif
