/* `lattask info` and `lattask convert`, which both report on a gauge file. */
#include "command.h"
#include "files.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    PLAQ_SPATIAL,
    PLAQ_TEMPORAL,
    LINK_TRACE,
    POLYAKOV_RE,
    POLYAKOV_IM,
    E_CLOVER,
    CHARGE,
    E_PLAQ,
    OBSERVABLES
};

static const struct {
    const char *key;
    const char *label;
} observables[OBSERVABLES] = {
    [PLAQ_SPATIAL] = {"plaq_spatial", "plaquette, spatial"},
    [PLAQ_TEMPORAL] = {"plaq_temporal", "plaquette, temporal"},
    [LINK_TRACE] = {"link_trace", "link trace"},
    [POLYAKOV_RE] = {"polyakov_re", "Polyakov loop, re"},
    [POLYAKOV_IM] = {"polyakov_im", "Polyakov loop, im"},
    [E_CLOVER] = {"E_clover", "energy, clover"},
    [CHARGE] = {"Q", "topological charge"},
    [E_PLAQ] = {"E_plaq", "energy, plaquette"},
};

static bool add_observables(struct job *job, lattask_field *gauge, json_t *report)
{
    double values[OBSERVABLES];
    lt_progress_say(&job->progress, "measuring");
    if (!lt_job_measure(job, lattask_plaquette, gauge, &values[PLAQ_SPATIAL], 2) ||
        !lt_job_measure(job, lattask_link_trace, gauge, &values[LINK_TRACE], 1) ||
        !lt_job_measure(job, lattask_polyakov_loop, gauge, &values[POLYAKOV_RE], 2) ||
        !lt_job_measure(job, lattask_topology, gauge, &values[E_CLOVER], 2))
        return false;
    values[E_PLAQ] = 18 * (2 - values[PLAQ_SPATIAL] - values[PLAQ_TEMPORAL]);
    for (int i = 0; i < OBSERVABLES; i++)
        json_object_set_new(report, observables[i].key, lt_json_real(values[i]));
    return true;
}

static json_t *describe_file(struct job *job, const char *path)
{
    lattask_field *gauge = NULL;
    json_t *report = NULL;
    const bool done = lt_job_read(job, path, &gauge, &report) && add_observables(job, gauge, report);
    lattask_field_free(gauge);
    if (done)
        return report;
    json_decref(report);
    return NULL;
}

static json_t *run_info(struct job *job)
{
    return describe_file(job, job->operands[0]);
}

/* Converting can round, so it never replaces its own input. */
static bool check_distinct(struct job *job, const char *in, const char *out)
{
    struct stat a;
    struct stat b;
    if (stat(in, &a) == 0 && stat(out, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino)
        return FAIL(&job->failure, "%s: the output is the same file as the input", out);
    return true;
}

static json_t *run_convert(struct job *job)
{
    const char *const in = job->operands[0];
    const char *const out = job->operands[1];
    lattask_write_options writing;
    lattask_field *gauge = NULL;
    const bool written = lt_job_write_options(job, &writing) && check_distinct(job, in, out) &&
                         lt_job_check_writable(job, out) && lt_job_read(job, in, &gauge, NULL) &&
                         lt_job_write(job, gauge, out, &writing);
    lattask_field_free(gauge);
    return written ? describe_file(job, out) : NULL;
}

static void print_info(const json_t *report)
{
    lt_print_lattice(report);
    lt_print_label("format");
    printf("%s, %lld bits\n", lt_report_text(report, "format"), lt_report_integer(report, "bits"));
    json_t *const checksums = json_object_get(report, "checksums");
    for (void *entry = json_object_iter(checksums); entry; entry = json_object_iter_next(checksums, entry)) {
        lt_print_label(json_object_iter_key(entry));
        puts(json_string_value(json_object_iter_value(entry)));
    }
    putchar('\n');
    for (int i = 0; i < OBSERVABLES; i++) {
        lt_print_label(observables[i].label);
        printf("% .12f\n", lt_report_real(report, observables[i].key));
    }
}

const struct command lt_info_command = {
    .name = "info",
    .summary = "verify a gauge file and measure its basic observables",
    .description =
        "Verifies a MILC, NERSC or ILDG/SciDAC gauge file, and prints its checksums, plaquettes, link\n"
        "trace, Polyakov loop, energy density and topological charge.\n",
    .example = "gauge.0000.ildg --json",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&lt_reading_options},
    .run = run_info,
    .print_table = print_info,
};

const struct command lt_convert_command = {
    .name = "convert",
    .summary = "write a gauge file in another format",
    .description =
        "Writes the gauge field of IN to OUT, reads that back, and prints what 'lattask info' would.\n"
        "An existing OUT is replaced once the new file is whole. OUT cannot be IN.\n",
    .example = "gauge.0000.ildg gauge.0000.nersc --format nersc",
    .operands = "IN OUT",
    .fewest_operands = 2,
    .most_operands = 2,
    .groups = {&lt_reading_options, &lt_writing_options},
    .run = run_convert,
    .print_table = print_info,
};
