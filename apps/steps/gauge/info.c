/* `lattask info` and `lattask convert`, which both report on a gauge file. */
#include "command/command.h"
#include "field.h"
#include "files.h"
#include "probe.h"
#include "steps/step_kind.h"

#include <stdio.h>

static bool add_observables(struct job *job, lattask_field *gauge, json_t *report)
{
    struct probe probe = {0};
    double loop[2];
    app_progress_say(job->progress, "measuring");
    const bool done = app_probe_submit(job, &probe, gauge, NULL) &&
                      app_job_measure(job, lattask_polyakov_loop, gauge, loop, 2) &&
                      app_probe_collect(job, &probe, report);
    app_probe_free(&probe);
    if (done)
        json_object_update_new(report, json_pack("{s:o, s:o}", "polyakov_re", app_json_real(loop[0]),
                                                 "polyakov_im", app_json_real(loop[1])));
    return done;
}

/* Takes the header, which is NULL after a failure, and returns it as the report. */
static json_t *describe(struct job *job, lattask_field *gauge, json_t *header)
{
    if (header && add_observables(job, gauge, header))
        return header;
    json_decref(header);
    return NULL;
}

static json_t *run_info(struct job *job, struct inputs *inputs)
{
    const struct product *const field = inputs->each[FIELD].product;
    return describe(job, field->value, app_describe_field(job, field));
}

/* With the field itself as its kept bytes. The Polyakov loop takes two matrices at each site. */
static bool estimate_observables(struct job *job, lattask_cost *cost)
{
    const bool done = app_job_try(job, lattask_gauge_cost(job->lattice, LATTASK_DOUBLE, 2, cost));
    cost->bytes += cost->kept_bytes / 2;
    return done;
}

static bool estimate_info(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    (void)inputs;
    const bool done = estimate_observables(job, cost);
    *cost = (lattask_cost){cost->bytes - cost->kept_bytes, 0, cost->seconds};
    return done;
}

static const struct step_kind info_step = {.run = run_info, .estimate = estimate_info};

static bool check_convert(struct job *job)
{
    return app_job_write_options(job, &(lattask_gauge_write_options){0});
}

static bool check_converted(struct job *job)
{
    return app_job_check_gauge_output(job, job->operands[1]);
}

static json_t *run_convert(struct job *job, struct inputs *inputs)
{
    const char *const out = job->operands[1];
    const struct product *const field = inputs->each[FIELD].product;
    lattask_gauge_write_options writing;
    app_job_write_options(job, &writing);
    writing.logical_name = app_member_text(field->header, "logical_name");
    if (!app_job_write(job, field->value, out, &writing))
        return NULL;
    app_input_drop(&inputs->each[FIELD]);

    lattask_field *gauge = NULL;
    json_t *header = NULL;
    app_job_read(job, out, &gauge, &header);
    json_t *const report = describe(job, gauge, header);
    lattask_field_free(gauge);
    return report;
}

static bool estimate_convert(struct job *job, struct inputs *inputs, lattask_cost *cost)
{
    const bool done = estimate_observables(job, cost);
    *cost = (lattask_cost){cost->bytes - inputs->each[FIELD].freed_bytes, 0, cost->seconds};
    return done;
}

static void complete_convert(struct job *job, json_t *parameters)
{
    app_writing_complete_recipe(job, true, parameters);
}

static const struct step_kind convert_step = {
    .run = run_convert,
    .estimate = estimate_convert,
    .check_outputs = check_converted,
    .complete_recipe = complete_convert,
    .output_suffix = app_job_format_name,
};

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
    app_print_lattice(report);
    app_print_label("format");
    printf("%s, %lld bits\n", app_member_text(report, "format"), app_member_integer(report, "bits"));
    json_t *const checksums = json_object_get(report, "checksums");
    for (void *entry = json_object_iter(checksums); entry; entry = json_object_iter_next(checksums, entry)) {
        app_print_label(json_object_iter_key(entry));
        puts(json_string_value(json_object_iter_value(entry)));
    }
    putchar('\n');
    for (size_t i = 0; i < sizeof observables / sizeof *observables; i++) {
        if (!json_object_get(report, observables[i].key))
            continue;
        app_print_label(observables[i].label);
        printf("% .12f\n", app_member_real(report, observables[i].key));
    }
    app_print_slices(report);
}

const struct command app_info_command = {
    .name = "info",
    .summary = "verify a gauge file and measure its basic observables",
    .description =
        "Verifies a MILC, NERSC, ILDG/SciDAC, openQCD or DDalphaAMG gauge file, and prints its checksums,\n"
        "plaquettes, link trace, Polyakov loop, energy density and topological charge.\n",
    .example = "gauge.0000.ildg --json",
    .operands = "FILE",
    .fewest_operands = 1,
    .most_operands = 1,
    .groups = {&app_probe_options, &app_reading_options},
    .print_table = print_info,
    .step = &info_step,
};

const struct command app_convert_command = {
    .name = "convert",
    .summary = "write a gauge file in another format",
    .description =
        "Writes the gauge field of IN to OUT, reads that back, and prints what 'lattask info' would.\n"
        "An ILDG, SciDAC, MILC or NERSC gauge file at OUT, unless it is a chain's, is replaced once the\n"
        "new one is verified. OUT cannot be IN.\n",
    .example = "gauge.0000.ildg gauge.0000.nersc --format nersc",
    .operands = "IN OUT",
    .fewest_operands = 2,
    .most_operands = 2,
    .always_writes = true,
    .groups = {&app_probe_options, &app_reading_options, &app_writing_options},
    .check = check_convert,
    .print_table = print_info,
    .step = &convert_step,
};
