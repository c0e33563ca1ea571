/* Gauge files in and out, with the options of every command that reads or writes one. */
#ifndef APP_GAUGE_FILES_H
#define APP_GAUGE_FILES_H

#include "cli/overwriting.h"

extern const struct option_group app_reading_options;
extern const struct option_group app_reading_options_but_lattice; /* for a command with its own --lattice */
extern const struct option_group app_writing_options;

bool app_job_reunitarizes(const struct job *job);
void app_job_keep_links_as_stored(struct job *job);

/* Whether two jobs would make the same of one file. */
bool app_jobs_read_alike(const struct job *a, const struct job *b);

/* Opens a file with the extents of the job's --lattice or, without that, of the lattice that it has by now.
 */
bool app_job_open(struct job *job, const char *path, lattask_gauge_file **file);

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

/* Wrong usage where one of the group's options is given, since it applies only with `needed`. */
bool app_job_check_unused(struct job *job, const struct option_group *group, const char *needed);

const char *app_job_format_name(const struct job *job);

/* Warns, and is true, where the path's ending names another format than the job writes. */
bool app_job_warn_of_ending(const struct job *job, const char *path);

/* What --format and --bits ask for. Wrong usage where the format cannot hold that. */
bool app_job_write_options(struct job *job, lattask_gauge_write_options *writing);

/* Puts the bits of a written file into a recipe's parameters, or takes them and the format out. */
void app_writing_complete_recipe(struct job *job, bool writes, json_t *parameters);

bool app_job_write(struct job *job, lattask_field *gauge, const char *path,
                   const lattask_gauge_write_options *writing);

/* Two of `file_kind`. The first is for the formats that name themselves: ILDG, SciDAC, MILC and NERSC. */
bool app_is_gauge_file(const char *path);
bool app_is_openqcd_file(const char *path);

/* app_job_check_output() for a gauge file. One of a chain is too costly to replace unasked. So is an openQCD
 * file, which is most likely another code's, unless a workflow vouches for it. */
bool app_job_check_gauge_output(struct job *job, const char *path);

#endif
