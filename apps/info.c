/* `lattask info` and `lattask convert`, which both report on a gauge file. */
#include "command.h"
#include "files.h"
#include "probe.h"

#include <stdio.h>

static bool add_observables(struct job *job, lattask_field *gauge, json_t *report)
{
    struct probe probe = {0};
    double loop[2];
    lt_progress_say(&job->progress, "measuring");
    const bool done = lt_probe_submit(job, &probe, gauge, false) &&
                      lt_job_measure(job, lattask_polyakov_loop, gauge, loop, 2) &&
                      lt_probe_collect(job, &probe, report);
    lt_probe_free(&probe);
    if (done)
        json_object_update_new(report, json_pack("{s:o, s:o}", "polyakov_re", lt_json_real(loop[0]),
                                                 "polyakov_im", lt_json_real(loop[1])));
    return done;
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

static json_t *run_convert(struct job *job)
{
    const char *const in = job->operands[0];
    const char *const out = job->operands[1];
    lattask_write_options writing;
    lattask_field *gauge = NULL;
    const bool written = lt_job_write_options(job, &writing) && lt_job_check_distinct(job, in, out) &&
                         lt_job_check_writable(job, out) && lt_job_read(job, in, &gauge, NULL) &&
                         lt_job_write(job, gauge, out, &writing);
    lattask_field_free(gauge);
    return written ? describe_file(job, out) : NULL;
}

static void print_info(const json_t *report)
{
    static const struct {
        const char *key, *label;
    } observables[] = {
        {"plaq_spatial", "plaquette, spatial"}, {"plaq_temporal", "plaquette, temporal"},
        {"link_trace", "link trace"},           {"polyakov_re", "Polyakov loop, re"},
        {"polyakov_im", "Polyakov loop, im"},   {"E_plaq", "energy, plaquette"},
        {"E_clover", "energy, clover"},         {"Q", "topological charge"},
        {"E_5loop", "energy, five-loop"},       {"Q_5loop", "charge, five-loop"},
    };
    lt_print_lattice(report);
    lt_print_label("format");
    printf("%s, %lld bits\n", lt_report_text(report, "format"), lt_report_integer(report, "bits"));
    json_t *const checksums = json_object_get(report, "checksums");
    for (void *entry = json_object_iter(checksums); entry; entry = json_object_iter_next(checksums, entry)) {
        lt_print_label(json_object_iter_key(entry));
        puts(json_string_value(json_object_iter_value(entry)));
    }
    putchar('\n');
    for (size_t i = 0; i < sizeof observables / sizeof *observables; i++) {
        if (!json_object_get(report, observables[i].key))
            continue;
        lt_print_label(observables[i].label);
        printf("% .12f\n", lt_report_real(report, observables[i].key));
    }
    lt_print_slices(report);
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
    .groups = {&lt_probe_options, &lt_reading_options},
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
    .groups = {&lt_probe_options, &lt_reading_options, &lt_writing_options},
    .run = run_convert,
    .print_table = print_info,
};
