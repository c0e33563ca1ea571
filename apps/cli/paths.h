/* Paths, and the folders that a job makes for its output. */
#ifndef APP_CLI_PATHS_H
#define APP_CLI_PATHS_H

#include "job.h"

const char *app_file_name(const char *path);

/* For free(). */
char *app_path_within(const char *folder, const char *name);

/* For free(): where a path leads, from the root and past all symbolic links, even if it is not there yet.
 * `folders` is an object that remembers those met so far. */
char *app_real_path(const char *path, json_t *folders);

/* By anything, a dangling link too. */
bool app_path_is_taken(const char *path);

/* Makes a directory and its parents, where they are missing. */
bool app_job_make_directory(struct job *job, const char *path);

/* Removes those of the job's `made_folders` that have stayed empty. */
void app_job_remove_empty_folders(const struct job *job);

#endif
