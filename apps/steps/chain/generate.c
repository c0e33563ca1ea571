/* `lattask generate`: a Markov chain of gauge fields, by heat bath or by hybrid Monte Carlo. */
#include "generate.h"

#include "base/paths.h"
#include "command/command.h"
#include "command/stops.h"
#include "hmc/options.h"
#include "making.h"
#include "ranks/ranks.h"
#include "report.h"
#include "steps/gauge/files.h"

#include <math.h>
#include <stdio.h>

enum { LATTICE, BETA, COUNT, SEED, OUTPUT, THERMALIZATION, SEPARATION, START, RESUME, OPTION_COUNT };

enum { HEAT_BATH_SEPARATION = 20, TRAJECTORY_SEPARATION = 5 };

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
              .help = "the coupling: 6/g^2 for wilson, and else 10/g^2"},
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
                .output = OUTPUT_FOLDER,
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
                    .help = "updates between files, if not 20 of the heat bath or 5 trajectories"},
    [START] = {.name = "start",
               .type = OPTION_TEXT,
               .placeholder = "FILE",
               .is_input = true,
               .help = "a gauge file to start from, in place of unit links"},
    [RESUME] = {.name = "resume",
                .help = "go on with the directory's chain, if any, as an unbroken run would"},
};

static const struct option_group generate_options = {"The chain", options};

const struct option_spec *const app_chain_start_option = &options[START];

struct generator app_generator_of(struct job *job, const char *start_name)
{
    struct generator generator = {
        .chain = {job, app_job_text(job, &options[OUTPUT]), .plaquettes = json_array()},
        .options = LATTASK_CHAIN_OPTIONS,
        .start = app_job_text(job, &options[START]),
        .history = app_trajectories_of(app_job_text(job, &options[OUTPUT])),
        .stride = 1,
    };
    generator.options.beta = app_job_real(job, &options[BETA]);
    generator.options.seed = (uint64_t)app_job_setting(job, &options[SEED])->integers[0];
    generator.options.count = app_job_integer(job, &options[COUNT]);
    generator.options.thermalization = app_job_integer(job, &options[THERMALIZATION]);
    generator.dynamics = app_dynamics_of(job, &generator.options);
    generator.options.separation = generator.dynamics ? TRAJECTORY_SEPARATION : HEAT_BATH_SEPARATION;
    if (app_job_given(job, &options[SEPARATION]))
        generator.options.separation = app_job_integer(job, &options[SEPARATION]);
    app_job_integers(job, &options[LATTICE], generator.dims);
    app_job_write_options(job, &generator.writing);
    generator.chain.format = generator.writing.format;
    generator.chain.settings = app_describe_chain_options(&generator);
    json_object_update_new(
        generator.chain.settings,
        json_pack("{s:s, s:i, s:o, s:b}", "format", lattask_format_name(generator.writing.format), "bits",
                  generator.writing.bits, "start", start_name ? app_json_text(start_name) : json_null(),
                  "no_reunitarize", !app_job_reunitarizes(job)));
    if (generator.dynamics) {
        json_object_update_new(generator.chain.settings, app_dynamics_settings(generator.dynamics));
        generator.checkpoint = app_path_within(generator.chain.directory, CHECKPOINT_FILE);
    }
    return generator;
}

struct run {
    struct generator generator;
    int first_update;
    json_t *plaquettes; /* then, and after each later update of the heat bath */
    const char *_Atomic stop_reason;
};

/* The job knows why. */
static lattask_status status_of(bool done)
{
    return done ? LATTASK_OK : LATTASK_ERROR_FILE;
}

/* The chain has its memory by the first call, so a run with too little leaves no record. */
static lattask_status note_plaquette(void *context, int updates, double plaquette)
{
    struct run *const run = context;
    struct generator *const generator = &run->generator;
    json_array_append_new(run->plaquettes, app_json_real(plaquette));
    app_progress_say(generator->chain.job->progress, "update %d of %d", updates,
                     app_generator_updates_before(generator, generator->options.count - 1));
    return status_of(app_generator_begin_record(generator));
}

static lattask_status save_file(void *context, int number, lattask_field *configuration, double plaquette)
{
    struct run *const run = context;
    return status_of(app_generator_save(&run->generator, number, configuration, plaquette));
}

/* Its updates are so short that they go on while a file is written. */
static bool run_heat_bath(struct run *run)
{
    struct generator *const generator = &run->generator;
    lattask_chain_options rest = generator->options;
    rest.first = app_chain_length(&generator->chain);
    rest.progress = note_plaquette;
    rest.keep = save_file;
    rest.context = run;
    return app_job_try(generator->chain.job, lattask_chain_run(generator->gauge, &rest));
}

static void note_stop(void *context, const char *reason)
{
    struct run *const run = context;
    run->stop_reason = reason;
}

static bool goes_on(void *context)
{
    const struct run *const run = context;
    return !app_group_any(app_all_ranks(), run->stop_reason != NULL);
}

static bool run_trajectories(struct run *run)
{
    struct generator *const generator = &run->generator;
    struct chain *const chain = &generator->chain;
    generator->goes_on = goes_on;
    generator->context = run;
    json_array_append_new(run->plaquettes, app_json_real(generator->plaquette));
    bool fine = true;
    while (fine && app_chain_length(chain) < generator->options.count)
        fine = app_generator_make(generator, app_chain_length(chain));
    if (generator->has_stopped)
        app_failure_set(&chain->job->failure, STATUS_FAILED, "stopped %s",
                        run->stop_reason ? run->stop_reason : "by another rank");
    if (!fine && chain->has_record)
        app_failure_advise(&chain->job->failure, "--resume goes on after trajectory %d", generator->saved);
    return fine;
}

static bool run_chain(struct run *run)
{
    struct generator *const generator = &run->generator;
    if (!app_job_start(generator->chain.job, generator->dims) ||
        !app_generator_resume(generator, app_chain_length(&generator->chain)))
        return false;
    run->first_update = generator->updates;
    return generator->dynamics ? run_trajectories(run) : run_heat_bath(run);
}

/* The last file in the record, the next, and the first that this run will not write. */
static bool check_ends(const struct generator *generator)
{
    const struct chain *const chain = &generator->chain;
    struct job *const job = chain->job;
    const int first = app_chain_length(chain), count = generator->options.count;
    char path[PATH_MAX];
    if (first > 0 && app_chain_name_file(chain, first - 1, path) && !app_path_is_taken(path) &&
        app_generator_resumes_at(generator, first) < 0)
        return FAIL(&job->failure, "%s is missing, and the chain can go on only from that, its last file",
                    path);
    if (first < count && !(app_chain_name_file(chain, first, path) && app_job_check_writable(job, path)))
        return false;
    if (app_chain_name_file(chain, first > count ? first : count, path) && app_path_is_taken(path))
        app_progress_warn(job->progress, path, "this and any later files are not in this chain's record");
    return job->failure.status == STATUS_DONE;
}

static bool open_chain(struct generator *generator)
{
    struct chain *const chain = &generator->chain;
    struct job *const job = chain->job;
    return app_generator_plan(generator) && app_job_make_directory(job, chain->directory) &&
           (app_chain_lock(chain) ||
            FAIL(&job->failure, "%s: another run is generating there", chain->directory)) &&
           (!app_job_given(job, &options[RESUME]) || app_chain_read_record(chain)) &&
           app_generator_read_history(generator) && app_chain_check_room(chain, generator->options.count) &&
           check_ends(generator);
}

static bool check_generate(struct job *job)
{
    return (app_job_given(job, &options[START]) ||
            app_job_check_unused(job, &app_reading_options_but_lattice, "with --start")) &&
           app_job_check_writing(job, &options[OUTPUT]) &&
           app_dynamics_check(job, app_job_integer(job, &options[THERMALIZATION]));
}

static json_t *run_generate(struct job *job)
{
    struct run run = {app_generator_of(job, app_job_text(job, &options[START])), .plaquettes = json_array()};
    run.generator.chain.group = app_all_ranks();
    open_chain(&run.generator);
    if (run.generator.dynamics)
        app_stops_catch(job->host, note_stop, &run, 0);
    const bool done = app_group_share(app_all_ranks(), &job->failure) && run_chain(&run);
    app_stops_release(job->host, &run);
    json_t *const report = done ? app_describe_chain(&run.generator, run.first_update, run.plaquettes) : NULL;
    app_generator_free(&run.generator);
    json_decref(run.plaquettes);
    return report;
}

const struct command app_generate_command = {
    .name = "generate",
    .summary = "generate gauge fields, quenched or with HISQ sea quarks",
    .description =
        "Runs a Markov chain, and writes DIR/gauge.0000.ildg and so on. For the Wilson action, an update is\n"
        "one heat-bath sweep and four over-relaxation sweeps. For the others it is a trajectory of hybrid\n"
        "Monte Carlo, whose steps are tuned during thermalization. Sea quarks need their physics, as in\n"
        "--action hisq --beta 6.0 --u0 0.86 --sea-masses 0.01,0.05 --flavours 2,1.\n",
    .example = "--lattice 8x8x8x16 --beta 6.0 --count 2 --seed 1 --output ensemble",
    .always_writes = true,
    .groups = {&generate_options, &app_chain_action_options, &app_hmc_options, &app_writing_options,
               &app_reading_options_but_lattice},
    .check = check_generate,
    .run = run_generate,
    .print_table = app_print_chain,
};
