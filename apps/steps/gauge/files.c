/* Reads and writes gauge files as the options say, and checks where output will go. */
#include "files.h"

#include "steps/chain/chain.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { LATTICE, NO_REUNITARIZE, IGNORE_CHECKSUM, READING_COUNT };

static const struct option_spec reading_options[READING_COUNT + 1] = {
    [LATTICE] = {EXTENTS_OPTION, .spares_result = true, /* a workflow stores it with the input */
                 .help = "the extents of a file that lacks them; any other must agree"},
    [NO_REUNITARIZE] = {.name = "no-reunitarize", .help = "keep the links as they are stored"},
    [IGNORE_CHECKSUM] = {.name = "ignore-checksum",
                         .help = "only warn of a wrong checksum, or plaquette or trace in the header"},
};

const struct option_group app_reading_options = {"Reading", reading_options};
const struct option_group app_reading_options_but_lattice = {"Reading", reading_options + LATTICE + 1};

enum { FORMAT, BITS, WRITING_COUNT };

static const char *const format_names[] = {"ildg", "milc", "nersc", "openqcd", NULL};

/* In the order of their names. */
static const struct written_format {
    lattask_format format;
    const char *file;
    int only_bits; /* 0 where it holds either */
} written_formats[] = {{LATTASK_FORMAT_ILDG, "an ILDG file", 0},
                       {LATTASK_FORMAT_MILC, "a MILC file", 32},
                       {LATTASK_FORMAT_NERSC, "a NERSC file", 0},
                       {LATTASK_FORMAT_OPENQCD, "an openQCD file", 64}};

static const struct option_spec writing_options[WRITING_COUNT + 1] = {
    [FORMAT] = {.name = "format",
                .type = OPTION_CHOICE,
                .choices = format_names,
                .fallback = "ildg",
                .spares_field = true,
                .help = "the format to write"},
    [BITS] = {BITS_OPTION, .fallback = "64", .spares_field = true,
              .help = "bits per number; milc holds only 32, and defaults to that; openqcd holds only 64"},
};

const struct option_group app_writing_options = {"Writing", writing_options};

json_t *app_describe_header(const lattask_gauge_file_info *info)
{
    json_t *const checksums = json_object();
    for (int i = 0; i < info->checksum_count; i++)
        json_object_set_new(checksums, info->checksums[i].name,
                            json_sprintf("%08" PRIx32, info->checksums[i].value));
    return json_pack("{s:o, s:s, s:i, s:o, s:s*}", "dims", app_json_integers(info->dims, 4), "format",
                     lattask_format_name(info->format), "bits", info->bits, "checksums", checksums,
                     "logical_name", info->logical_name);
}

bool app_job_reunitarizes(const struct job *job)
{
    return !app_job_given(job, &reading_options[NO_REUNITARIZE]);
}

void app_job_keep_links_as_stored(struct job *job)
{
    app_job_assign(job, &reading_options[NO_REUNITARIZE], NULL);
}

lattask_gauge_read_options app_job_read_options(const struct job *job)
{
    lattask_gauge_read_options reading = LATTASK_GAUGE_READ_OPTIONS;
    reading.reunitarize = app_job_reunitarizes(job);
    reading.ignore_checksum = app_job_given(job, &reading_options[IGNORE_CHECKSUM]);
    return reading;
}

bool app_job_open(struct job *job, const char *path, lattask_gauge_file **file)
{
    const struct setting *const lattice = app_setting_named(&job->settings, reading_options[LATTICE].name);
    int given[4];
    app_job_integers(job, lattice->option, given);
    const int *const known = job->lattice ? lattask_lattice_dims(job->lattice) : NULL;
    const lattask_status status = lattask_gauge_file_open_as(path, lattice->given ? given : known, file);
    if (status == LATTASK_ERROR_ARGUMENT)
        return FAIL(&job->failure, "%s (--lattice XxYxZxT gives the extents)", lattask_error_message());
    return app_job_try(job, status);
}

bool app_job_read(struct job *job, const char *path, lattask_field **gauge, json_t **header)
{
    const lattask_gauge_read_options reading = app_job_read_options(job);
    return app_job_read_as(job, path, &reading, gauge, header);
}

bool app_job_read_as(struct job *job, const char *path, const lattask_gauge_read_options *reading,
                     lattask_field **gauge, json_t **header)
{
    lattask_gauge_file *file = NULL;
    if (!app_job_open(job, path, &file))
        return false;
    app_progress_say(job->progress, "reading %s", path);
    const double start = app_wall_seconds();
    const lattask_status status = lattask_gauge_file_read(file, job->lattice, reading, gauge);
    job->reading_seconds += app_wall_seconds() - start;
    const bool done =
        status == LATTASK_ERROR_CHECKSUM
            ? FAIL(&job->failure, "%s (--ignore-checksum reads it anyway)", lattask_error_message())
            : app_job_try(job, status);
    const lattask_gauge_file_info *const info = lattask_gauge_file_describe(file);
    if (done && info->warning)
        app_progress_warn(job->progress, path, "%s", info->warning);
    if (done && header)
        *header = app_describe_header(info);
    lattask_gauge_file_close(file);
    return done;
}

const char *app_job_format_name(const struct job *job)
{
    return app_job_text(job, &writing_options[FORMAT]);
}

/* NULL for none. An ILDG file is a LIME and a SciDAC file too. */
static const char *format_named_by(const char *path)
{
    const char *const dot = strrchr(path, '.'), *const ending = dot ? dot + 1 : "";
    if (strcasecmp(ending, "lime") == 0 || strcasecmp(ending, "scidac") == 0)
        return lattask_format_name(LATTASK_FORMAT_ILDG);
    const char *const *name = format_names;
    while (*name && strcasecmp(ending, *name) != 0)
        name++;
    return *name;
}

bool app_job_warn_of_ending(const struct job *job, const char *path)
{
    if (!app_settings_have(&job->settings, &writing_options[FORMAT]))
        return false;
    const char *const named = format_named_by(path), *const written = app_job_format_name(job);
    if (!named || strcmp(named, written) == 0)
        return false;
    app_progress_warn(job->progress, path, "the format will be %s, despite the name; --format %s writes that",
                      written, named);
    return true;
}

bool app_job_write_options(struct job *job, lattask_gauge_write_options *writing)
{
    *writing = (lattask_gauge_write_options)LATTASK_GAUGE_WRITE_OPTIONS;
    const struct written_format *const chosen =
        &written_formats[app_job_integer(job, &writing_options[FORMAT])];
    const int bits = app_job_integer(job, &writing_options[BITS]);
    writing->format = chosen->format;
    writing->bits = chosen->only_bits != 0 ? chosen->only_bits : bits;
    return writing->bits == bits || !app_job_given(job, &writing_options[BITS]) ||
           MISUSE_OF(&job->failure, &writing_options[BITS],
                     " %d: %s holds %d bits; --format ildg or nersc holds %d", bits, chosen->file,
                     writing->bits, bits);
}

bool app_job_check_writing(struct job *job, const struct option_spec *output)
{
    if (!app_job_given(job, output))
        return app_job_check_unused(job, &app_writing_options, "with --output");
    return app_job_write_options(job, &(lattask_gauge_write_options){0});
}

void app_writing_complete_recipe(struct job *job, bool writes, json_t *parameters)
{
    lattask_gauge_write_options writing;
    app_job_write_options(job, &writing);
    app_parameter_set(parameters, &writing_options[BITS], writes ? json_integer(writing.bits) : NULL);
    if (!writes)
        app_parameter_set(parameters, &writing_options[FORMAT], NULL);
}

bool app_job_write(struct job *job, lattask_field *gauge, const char *path,
                   const lattask_gauge_write_options *writing)
{
    app_progress_say(job->progress, "writing %s", path);
    const bool is_costly = writing->format == LATTASK_FORMAT_OPENQCD;
    if (is_costly)
        app_job_note_writing(job, path, WRITING_BEGINS);
    else
        json_array_append_new(job->written, json_string_nocheck(path));
    const bool done = app_job_try(job, lattask_gauge_file_write(gauge, path, writing));
    job->failure.is_on_all_ranks = !done;
    if (is_costly)
        app_job_note_writing(job, path, done ? WRITING_DONE : WRITING_FAILED);
    return done;
}

/* False for what does not open as a gauge file. */
static bool find_format(const char *path, lattask_format *format)
{
    lattask_gauge_file *file = NULL;
    if (lattask_gauge_file_open(path, &file) != LATTASK_OK)
        return false;
    *format = lattask_gauge_file_describe(file)->format;
    lattask_gauge_file_close(file);
    return true;
}

bool app_is_gauge_file(const char *path)
{
    lattask_format format;
    return find_format(path, &format) && format != LATTASK_FORMAT_OPENQCD &&
           format != LATTASK_FORMAT_DDALPHAAMG;
}

bool app_is_openqcd_file(const char *path)
{
    lattask_format format;
    return find_format(path, &format) && format == LATTASK_FORMAT_OPENQCD;
}

bool app_job_check_gauge_output(struct job *job, const char *path)
{
    const bool is_costly = !app_job_may_replace(job, path, COSTLY_FILE) && app_is_openqcd_file(path);
    return app_job_check_output(job, path, is_costly ? COSTLY_FILE : app_is_gauge_file) &&
           (app_job_may_replace(job, path, COSTLY_FILE) || !app_is_file_of_chain(path) ||
            FAIL(&job->failure, "%s exists, and is a configuration of a chain (--overwrite replaces it)",
                 path));
}
