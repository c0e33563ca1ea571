/* `lattask generate`: a chain of quenched Wilson-action gauge fields, from unit links. */
#include "command.h"
#include "files.h"
#include "update.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LATTICE, BETA, COUNT, SEED, OUTPUT, THERMALIZATION, SEPARATION, OVERWRITE, OPTION_COUNT };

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
               .help = "the number of files"},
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
    [OVERWRITE] = {.name = "overwrite", .help = "replace files that exist"},
};

static const struct option_group generate_options = {"The chain", options};

struct chain {
    struct job *job;
    lattask_write_options writing;
    double beta;
    int64_t seed;
    int count, thermalization, separation;
    lattask_field *gauge;
    int updates; /* done so far */
};

static bool name_file(const struct chain *chain, int index, char path[PATH_MAX])
{
    const char *const directory = lt_job_text(chain->job, &options[OUTPUT]);
    const char *const slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return snprintf(path, PATH_MAX, "%s%sgauge.%04d.%s", directory, slash, index,
                    lattask_format_name(chain->writing.format)) < PATH_MAX ||
           FAIL(&chain->job->failure, "%s: %s", directory, strerror(ENAMETOOLONG));
}

static bool prepare_output(const struct chain *chain)
{
    struct job *const job = chain->job;
    if (!lt_job_make_directory(job, lt_job_text(job, &options[OUTPUT])))
        return false;
    for (int i = 0; i < chain->count; i++) {
        char path[PATH_MAX];
        struct stat existing;
        if (!name_file(chain, i, path))
            return false;
        const bool exists = lstat(path, &existing) == 0;
        if (exists && !lt_job_given(job, &options[OVERWRITE]))
            return FAIL(&job->failure, "%s exists (--overwrite replaces it)", path);
        if ((exists || i == 0) && !lt_job_check_writable(job, path))
            return false;
    }
    return true;
}

static int updates_before(const struct chain *chain, int index)
{
    return chain->thermalization + index * chain->separation;
}

static bool add_file(struct chain *chain, int index, json_t *report)
{
    struct job *const job = chain->job;
    for (; chain->updates < updates_before(chain, index); chain->updates++) {
        lt_progress_say(&job->progress, "update %d of %d, for file %d of %d", chain->updates + 1,
                        updates_before(chain, chain->count - 1), index + 1, chain->count);
        /* Waiting keeps the progress true and the queue short. */
        if (!lt_job_try(job, update_gauge(chain->gauge, chain->beta, (uint64_t)chain->seed,
                                          (uint32_t)chain->updates)) ||
            !lt_job_try(job, lattask_field_wait(chain->gauge)))
            return false;
    }
    char path[PATH_MAX];
    double plaquettes[2];
    if (!name_file(chain, index, path) ||
        !lt_job_measure(job, lattask_plaquette, chain->gauge, plaquettes, 2) ||
        !lt_job_write(job, chain->gauge, path, &chain->writing))
        return false;
    json_array_append_new(json_object_get(report, "files"), lt_json_text(path));
    json_array_append_new(json_object_get(report, "plaquettes"),
                          lt_json_real((plaquettes[0] + plaquettes[1]) / 2));
    return true;
}

static json_t *run_generate(struct job *job)
{
    struct chain chain = {
        .job = job,
        .beta = lt_job_real(job, &options[BETA]),
        .seed = lt_setting(&job->settings, &options[SEED])->integers[0],
        .count = lt_job_integer(job, &options[COUNT]),
        .thermalization = lt_job_integer(job, &options[THERMALIZATION]),
        .separation = lt_job_integer(job, &options[SEPARATION]),
    };
    int dims[4];
    lt_job_integers(job, &options[LATTICE], dims);
    if (!lt_job_write_options(job, &chain.writing) || !prepare_output(&chain) || !lt_job_start(job, dims))
        return NULL;

    json_t *const report =
        json_pack("{s:o, s:f, s:I, s:i, s:i, s:[], s:[]}", "dims", lt_json_integers(dims, 4), "beta",
                  chain.beta, "seed", (json_int_t)chain.seed, "thermalization", chain.thermalization,
                  "separation", chain.separation, "files", "plaquettes");
    bool done = lt_job_try(job, lattask_gauge_create(job->lattice, LATTASK_DOUBLE, &chain.gauge));
    for (int i = 0; done && i < chain.count; i++)
        done = add_file(&chain, i, report);
    lattask_field_free(chain.gauge);
    if (done)
        return report;
    json_decref(report);
    return NULL;
}

static void print_generate(const json_t *report)
{
    lt_print_lattice(report);
    lt_print_label("beta");
    printf("%g\n", lt_report_real(report, "beta"));
    lt_print_label("seed");
    printf("%lld\n\n%8s  %-12s  %s\n", lt_report_integer(report, "seed"), "updates", "plaquette", "file");
    const json_t *const files = json_object_get(report, "files");
    long long updates = lt_report_integer(report, "thermalization");
    for (size_t i = 0; i < json_array_size(files); i++, updates += lt_report_integer(report, "separation"))
        printf("%8lld  %.10f  %s\n", updates,
               lt_json_to_real(json_array_get(json_object_get(report, "plaquettes"), i)),
               json_string_value(json_array_get(files, i)));
}

const struct command lt_generate_command = {
    .name = "generate",
    .summary = "generate quenched gauge fields",
    .description =
        "Runs a Markov chain for the Wilson gauge action from unit links, and writes DIR/gauge.0000.ildg\n"
        "and so on. An update is one heat-bath sweep and four over-relaxation sweeps.\n",
    .example = "--lattice 8x8x8x16 --beta 6.0 --count 2 --seed 1 --output ensemble",
    .groups = {&generate_options, &lt_writing_options},
    .run = run_generate,
    .print_table = print_generate,
};
