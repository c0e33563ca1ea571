/* Gauge files in and out, with the options of every command that reads or writes one. */
#ifndef APP_STEPS_GAUGE_FILES_H
#define APP_STEPS_GAUGE_FILES_H

#include "command/outputs.h"

extern const struct option_group app_reading_options;
extern const struct option_group app_reading_options_but_lattice; /* for a command with its own --lattice */
extern const struct option_group app_writing_options;

bool app_job_reunitarizes(const struct job *job);
void app_job_keep_links_as_stored(struct job *job);
lattask_gauge_read_options app_job_read_options(const struct job *job);

/* Opens a file with the extents of the job's --lattice or, without that, of the lattice that it has by now.
 */
bool app_job_open(struct job *job, const char *path, lattask_gauge_file **file);

/* A new object with `dims`, `format`, `bits` and `checksums`. */
json_t *app_describe_header(const lattask_gauge_file_info *info);

/* Reads and verifies a file on the job's lattice, and prints its warning. `header` may be NULL. */
bool app_job_read(struct job *job, const char *path, lattask_field **gauge, json_t **header);

/* The same, whatever the job's options for that say. */
bool app_job_read_as(struct job *job, const char *path, const lattask_gauge_read_options *reading,
                     lattask_field **gauge, json_t **header);

const char *app_job_format_name(const struct job *job);

/* Warns, and is true, where the job writes gauge files and the path's ending names another format. */
bool app_job_warn_of_ending(const struct job *job, const char *path);

/* What --format and --bits ask for. Wrong usage where the format cannot hold that. */
bool app_job_write_options(struct job *job, lattask_gauge_write_options *writing);

/* Wrong usage among those, or where they are given without the option that names the file. */
bool app_job_check_writing(struct job *job, const struct option_spec *output);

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
