/* Where a job writes, and the one rule on files that exist. Without --overwrite, an output replaces only an
 * empty file or an earlier one of its kind, and a costly one only what the same step of a workflow wrote. It
 * never replaces an input.
 */
#ifndef APP_COMMAND_OUTPUTS_H
#define APP_COMMAND_OUTPUTS_H

#include "job.h"

extern const struct option_group app_overwriting_options;

/* Whether a regular file is of an output's kind. */
typedef bool file_kind(const char *path);

/* For an output that is too costly to replace even one of its kind unasked. */
#define COSTLY_FILE ((file_kind *)NULL)

bool app_file_starts_with(const char *path, const char *start);

bool app_job_overwrites(const struct job *job);

/* Wrong usage where --overwrite is given, and no option names an output. */
bool app_job_check_overwrite_applies(struct job *job);

/* Whether the rule lets an output take this path, inputs aside. */
bool app_job_may_replace(const struct job *job, const char *path, file_kind *kind);

/* Whether writing `out` spares `in`. */
bool app_job_check_distinct(struct job *job, const char *in, const char *out);

/* Whether a file can be made beside `path`, so that no work is done for an output that cannot be kept. */
bool app_job_check_writable(struct job *job, const char *path);

/* All three checks, for the inputs among the job's first operand and its options. The first does nothing
 * where the path is free, and so suits many files in a folder of which one gets the second. */
bool app_job_check_replaceable(struct job *job, const char *path, file_kind *kind);
bool app_job_check_output(struct job *job, const char *path, file_kind *kind);

/* Around the writing of a costly file. */
void app_job_note_writing(struct job *job, const char *path, enum writing_stage stage);

/* Makes a directory and its parents, where they are missing. */
bool app_job_make_directory(struct job *job, const char *path);

/* Removes those of the job's `made_folders` that have stayed empty. */
void app_job_remove_empty_folders(const struct job *job);

#endif
