/* `lattask generate`: a chain of quenched Wilson-action gauge fields. */
#include "chain.h"
#include "cli/command.h"
#include "cli/ranks.h"
#include "files.h"

#include <math.h>
#include <stdio.h>

enum { LATTICE, BETA, COUNT, SEED, OUTPUT, THERMALIZATION, SEPARATION, START, RESUME, OPTION_COUNT };

/* The ranges keep an update's number within an int. */
static const struct option_spec options[OPTION_COUNT + 1] = {
    [LATTICE] = {LATTICE_OPTION, .required = true},
    [BETA] = {.name = "beta",
              .type = OPTION_REAL,
              .placeholder = "B",
              .min = 0,
              .max = 1e6,
              .open_range = true,
              .required = true,
              .help = "the Wilson action's coupling"},
    [COUNT] = {.name = "count",
               .type = OPTION_INTEGER,
               .placeholder = "N",
               .min = 1,
               .max = 10000,
               .required = true,
               .help = "the number of files, those of earlier runs included"},
    [SEED] = {.name = "seed",
              .type = OPTION_INTEGER,
              .placeholder = "S",
              .min = 0,
              .max = (double)INFINITY,
              .required = true,
              .help = "the same seed gives the same links"},
    [OUTPUT] = {.name = "output",
                .type = OPTION_TEXT,
                .placeholder = "DIR",
                .required = true,
                .help = "the files' directory, which is made if it is missing"},
    [THERMALIZATION] = {.name = "thermalization",
                        .type = OPTION_INTEGER,
                        .placeholder = "N",
                        .min = 0,
                        .max = 1e6,
                        .fallback = "200",
                        .help = "updates before the first file"},
    [SEPARATION] = {.name = "separation",
                    .type = OPTION_INTEGER,
                    .placeholder = "N",
                    .min = 1,
                    .max = 1e5,
                    .fallback = "20",
                    .help = "updates between files"},
    [START] = {.name = "start",
               .type = OPTION_TEXT,
               .placeholder = "FILE",
               .is_input = true,
               .help = "a gauge file to start from, in place of unit links"},
    [RESUME] = {.name = "resume",
                .help = "go on from the directory's last file, if any, as an unbroken run would"},
};

static const struct option_group generate_options = {"The chain", options};

struct run {
    struct chain chain;
    int dims[4];
    lattask_chain_options options;
    lattask_gauge_write_options writing;
    lattask_field *gauge;

    int first_update;
    json_t *history; /* the plaquette after first_update updates, and after each later one */
};

static int files_written(const struct run *run)
{
    return (int)json_array_size(run->chain.plaquettes);
}

static int updates_before(const struct run *run, int index)
{
    return run->options.thermalization + index * run->options.separation;
}

/* The job knows why. */
static lattask_status status_of(bool done)
{
    return done ? LATTASK_OK : LATTASK_ERROR_FILE;
}

/* The chain has its memory by the first call, so a run with too little leaves no record. */
static lattask_status note_plaquette(void *context, int updates, double plaquette)
{
    struct run *const run = context;
    json_array_append_new(run->history, app_json_real(plaquette));
    app_progress_say(run->chain.job->progress, "update %d of %d", updates,
                     updates_before(run, run->options.count - 1));
    return status_of(updates > run->first_update || app_chain_write_record(&run->chain));
}

static lattask_status save_file(void *context, int number, lattask_field *configuration, double plaquette)
{
    struct run *const run = context;
    char path[PATH_MAX];
    if (!app_chain_name_file(&run->chain, number, path) ||
        !app_job_write(run->chain.job, configuration, path, &run->writing))
        return status_of(false);
    json_array_append_new(run->chain.plaquettes, app_json_real(plaquette));
    return status_of(app_chain_write_record(&run->chain));
}

static bool run_chain(struct run *run)
{
    run->options.first = files_written(run);
    run->options.progress = note_plaquette;
    run->options.keep = save_file;
    run->options.context = run;
    return app_job_try(run->chain.job, lattask_chain_run(run->gauge, &run->options));
}

/* A 64-bit file has the chain's very bits, which reunitarizing would change. */
static bool read_last_file(struct run *run)
{
    struct job *const job = run->chain.job;
    const int last = files_written(run) - 1;
    const bool exact = app_member_integer(run->chain.settings, "bits") == 64;
    char path[PATH_MAX];
    double planes[2];
    lattask_gauge_read_options reading = app_job_read_options(job);
    reading.reunitarize = !exact;
    if (!app_chain_name_file(&run->chain, last, path) ||
        !app_job_read_as(job, path, &reading, &run->gauge, NULL) ||
        !app_job_measure(job, lattask_plaquette, run->gauge, planes, 2))
        return false;
    if (!(fabs((planes[0] + planes[1]) / 2 -
               json_number_value(json_array_get(run->chain.plaquettes, (size_t)last))) <= (exact ? 0 : 1e-7)))
        return FAIL(&job->failure,
                    "%s is not the file that this chain wrote: its plaquette differs from the record's",
                    path);
    if (!exact)
        app_progress_warn(job->progress, path,
                          "it has 32 bits, so the chain goes on soundly, but not as an unbroken one would");
    run->first_update = updates_before(run, last);
    return true;
}

static bool make_first_field(struct run *run)
{
    struct job *const job = run->chain.job;
    if (files_written(run) > 0)
        return read_last_file(run);
    if (app_job_given(job, &options[START]))
        return app_job_read(job, app_job_text(job, &options[START]), &run->gauge, NULL);
    return app_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &run->gauge));
}

static bool open_chain(struct run *run)
{
    struct chain *const chain = &run->chain;
    struct job *const job = chain->job;
    const lattask_gauge_write_options *const writing = &run->writing;
    if (!app_job_write_options(job, &run->writing))
        return false;
    chain->format = writing->format;
    const char *const start = app_job_text(job, &options[START]);
    chain->settings =
        json_pack("{s:o, s:f, s:I, s:i, s:i, s:s, s:i, s:o, s:b}", "dims", app_json_integers(run->dims, 4),
                  "beta", run->options.beta, "seed", (json_int_t)run->options.seed, "thermalization",
                  run->options.thermalization, "separation", run->options.separation, "format",
                  lattask_format_name(writing->format), "bits", writing->bits, "start",
                  start ? app_json_text(start) : json_null(), "no_reunitarize", !app_job_reunitarizes(job));
    return app_chain_claim(chain) &&
           (!app_job_given(job, &options[RESUME]) || app_chain_read_record(chain)) &&
           app_chain_prepare(chain, run->options.count);
}

static bool check_generate(struct job *job)
{
    return app_job_given(job, &options[START]) ||
           app_job_check_unused(job, &app_reading_options_but_lattice, "--start");
}

static json_t *describe(const struct run *run)
{
    json_t *const files = json_array();
    char path[PATH_MAX];
    for (int i = 0; i < files_written(run) && app_chain_name_file(&run->chain, i, path); i++)
        json_array_append_new(files, app_json_text(path));
    return json_pack("{s:o, s:f, s:I, s:i, s:i, s:o, s:O, s:i, s:O}", "dims", app_json_integers(run->dims, 4),
                     "beta", run->options.beta, "seed", (json_int_t)run->options.seed, "thermalization",
                     run->options.thermalization, "separation", run->options.separation, "files", files,
                     "plaquettes", run->chain.plaquettes, "first_update", run->first_update,
                     "plaquette_history", run->history);
}

static json_t *run_generate(struct job *job)
{
    struct run run = {
        .chain = {job, app_job_text(job, &options[OUTPUT]), .plaquettes = json_array()},
        .options = LATTASK_CHAIN_OPTIONS,
        .history = json_array(),
    };
    run.options.beta = app_job_real(job, &options[BETA]);
    run.options.seed = (uint64_t)app_setting(&job->settings, &options[SEED])->integers[0];
    run.options.count = app_job_integer(job, &options[COUNT]);
    run.options.thermalization = app_job_integer(job, &options[THERMALIZATION]);
    run.options.separation = app_job_integer(job, &options[SEPARATION]);
    app_job_integers(job, &options[LATTICE], run.dims);
    open_chain(&run);
    const bool done = app_ranks_share(&job->failure) && app_job_start(job, run.dims) &&
                      make_first_field(&run) && run_chain(&run);
    json_t *const report = done ? describe(&run) : NULL;
    lattask_field_free(run.gauge);
    json_decref(run.history);
    json_decref(run.chain.settings);
    json_decref(run.chain.plaquettes);
    return report;
}

static void print_generate(const json_t *report)
{
    app_print_lattice(report);
    app_print_label("beta");
    printf("%g\n", app_member_real(report, "beta"));
    app_print_label("seed");
    printf("%lld\n\n%8s  %-12s  %s\n", app_member_integer(report, "seed"), "updates", "plaquette", "file");
    const json_t *const files = json_object_get(report, "files");
    long long updates = app_member_integer(report, "thermalization");
    for (size_t i = 0; i < json_array_size(files); i++, updates += app_member_integer(report, "separation"))
        printf("%8lld  %.10f  %s\n", updates,
               app_json_to_real(json_array_get(json_object_get(report, "plaquettes"), i)),
               json_string_value(json_array_get(files, i)));
}

const struct command app_generate_command = {
    .name = "generate",
    .summary = "generate quenched gauge fields",
    .description =
        "Runs a Markov chain for the Wilson gauge action, and writes DIR/gauge.0000.ildg and so on.\n"
        "An update is one heat-bath sweep and four over-relaxation sweeps.\n",
    .example = "--lattice 8x8x8x16 --beta 6.0 --count 2 --seed 1 --output ensemble",
    .always_writes = true,
    .groups = {&generate_options, &app_writing_options, &app_reading_options_but_lattice},
    .check = check_generate,
    .run = run_generate,
    .print_table = print_generate,
};
