/* Gauge files in and out, with the options of every command that reads or writes one. */
#ifndef APP_GAUGE_FILES_H
#define APP_GAUGE_FILES_H

#include "cli/job.h"

extern const struct option_group app_reading_options;
extern const struct option_group app_writing_options;

bool app_job_reunitarizes(const struct job *job);
void app_job_keep_links_as_stored(struct job *job);

/* Whether two jobs would make the same of one file. */
bool app_jobs_read_alike(const struct job *a, const struct job *b);

/* Reads and verifies a file, and prints its warning. The first one starts the job, on a lattice of its
 * extents. `header`, unless NULL, gets a new object with `dims`, `format`, `bits` and `checksums`. */
bool app_job_read(struct job *job, const char *path, lattask_field **gauge, json_t **header);

/* The same, whatever --no-reunitarize says. */
bool app_job_read_as(struct job *job, const char *path, bool reunitarize, lattask_field **gauge,
                     json_t **header);

/* The field of the job's first operand, not to be changed: the supply's, or else the file's. */
bool app_job_borrow_input(struct job *job, lattask_field **gauge, json_t **header);
void app_job_return_input(struct job *job, lattask_field **gauge);

/* The same as a field of the job's own. */
bool app_job_take_input(struct job *job, lattask_precision precision, lattask_field **gauge);

/* Replaces a field of the job's own by one of that precision, unless it has it. */
bool app_job_change_precision(struct job *job, lattask_precision from, lattask_precision to,
                              lattask_field **gauge);

bool app_job_has_write_options(const struct job *job);

const char *app_job_format_name(const struct job *job);

/* What --format and --bits ask for. Wrong usage where the format cannot hold that. */
bool app_job_write_options(struct job *job, lattask_gauge_write_options *writing);

bool app_job_write(struct job *job, lattask_field *gauge, const char *path,
                   const lattask_gauge_write_options *writing);

/* Whether a file can be made beside `path`, so that no work is done for an output that cannot be kept. */
bool app_job_check_writable(struct job *job, const char *path);

/* The same for a drawing or a page, which may replace only a file that begins as it does. */
bool app_job_check_replaceable(struct job *job, const char *path, const char *start);

/* Whether writing `out` spares `in`: no command replaces its own input. */
bool app_job_check_distinct(struct job *job, const char *in, const char *out);

/* Makes a directory and its parents, where they are missing. */
bool app_job_make_directory(struct job *job, const char *path);

#endif
