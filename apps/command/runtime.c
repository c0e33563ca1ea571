/* Starts and stops a job's runtime, as the options of placement say. */
#include "job.h"

#include "perfetto.h"
#include "ranks/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICES,
    THREADS,
    SCHEDULER,
    SIMD,
    GPU_MEMORY,
    CPU_SHARE,
    TILES,
    NO_FUSE,
    NO_TUNE,
    TRACE,
    OPTION_COUNT
};

static const char *const device_names[] = {
    [LATTASK_DEVICES_ALL] = "all", [LATTASK_DEVICES_CPU] = "cpu", [LATTASK_DEVICES_GPU] = "gpu", NULL};

static const char *const simd_names[] = {
    [LATTASK_SIMD_BEST] = "best",     [LATTASK_SIMD_PORTABLE] = "portable", [LATTASK_SIMD_AVX2] = "avx2",
    [LATTASK_SIMD_AVX512] = "avx512", [LATTASK_SIMD_NEON] = "neon",         NULL};

static const struct option_spec options[OPTION_COUNT + 1] = {
    [DEVICES] = {.name = "devices",
                 .type = OPTION_CHOICE,
                 .choices = device_names,
                 .fallback = "all",
                 .help = "where lattice arithmetic runs; gpu is an error without one"},
    [THREADS] = {.name = "threads",
                 .type = OPTION_INTEGER,
                 .placeholder = "N",
                 .min = 1,
                 .max = 4096,
                 .help = "CPU workers, if not one per free core"},
    [SCHEDULER] = {.name = "scheduler",
                   .type = OPTION_TEXT,
                   .placeholder = "NAME",
                   .help = "a StarPU policy or ./mine.so, if not $STARPU_SCHED or else lattask's own"},
    [SIMD] = {.name = "simd",
              .type = OPTION_CHOICE,
              .choices = simd_names,
              .fallback = "best",
              .help = "the CPU kernels' instruction set"},
    [GPU_MEMORY] = {.name = "gpu-memory",
                    .type = OPTION_REAL,
                    .placeholder = "GB",
                    .min = 0.002,
                    .max = 1e6,
                    .help = "the most for fields on each GPU; tiles beyond it wait on the host"},
    [CPU_SHARE] = {.name = "cpu-share",
                   .type = OPTION_REAL,
                   .placeholder = "F",
                   .min = 0,
                   .max = 1,
                   .help = "of the tiles for the cores beside a GPU, if not what the cost model says"},
    [TILES] = {.name = "tiles",
               .type = OPTION_INTEGER,
               .placeholder = "Z,T",
               .separator = ',',
               .fewest = 2,
               .most = 2,
               .min = 1,
               .max = LATTASK_MAX_TILES,
               .help = "tiles along z and t, if not what suits the workers"},
    [NO_FUSE] = {.name = "no-fuse", .help = "make every operation on a tile a task of its own"},
    [NO_TUNE] = {.name = "no-tune",
                 .help = "keep to the default launch shapes and rates, and leave their cache alone"},
    [TRACE] = {.name = "trace",
               .type = OPTION_TEXT,
               .placeholder = "FILE",
               .output = OUTPUT_FILE,
               .help = "write the tasks and transfers for Perfetto"},
};

const struct option_group app_placement_options = {"Placement, which changes no bit of a result", options};

const struct option_spec *const app_scheduler_option = &options[SCHEDULER];
const struct option_spec *const app_tiles_option = &options[TILES];
const struct option_spec *const app_trace_option = &options[TRACE];

/* Like app_job_try, for a call that was passed these options, a bit for each. The library does not know their
 * names, so the message starts with those that the user gave, and a value that it refuses is wrong usage. */
static bool try_options(struct job *job, unsigned passed, lattask_status status)
{
    if (status == LATTASK_OK)
        return true;
    char given[PHRASE_SIZE] = "";
    for (unsigned i = 0; i < OPTION_COUNT; i++) {
        const size_t used = strlen(given);
        const struct setting *const setting = app_job_setting(job, &options[i]);
        if (passed >> i & 1U && setting->given)
            snprintf(given + used, sizeof given - used, "%s--%s %s", used ? " " : "",
                     setting->list_name ? setting->list_name : options[i].name, setting->text);
    }
    if (given[0] == '\0')
        return app_job_try(job, status);
    app_failure_set(&job->failure, status == LATTASK_ERROR_ARGUMENT ? STATUS_USAGE : STATUS_FAILED, "%s: %s",
                    given, lattask_error_message());
    return false;
}

lattask_runtime_options app_job_runtime_options(const struct job *job)
{
    lattask_runtime_options placement = LATTASK_RUNTIME_OPTIONS;
    placement.devices = (lattask_devices)app_job_integer(job, &options[DEVICES]);
    placement.threads = app_job_integer(job, &options[THREADS]);
    placement.scheduler = app_job_text(job, &options[SCHEDULER]);
    placement.simd = (lattask_simd)app_job_integer(job, &options[SIMD]);
    placement.fuse = !app_job_given(job, &options[NO_FUSE]);
    placement.tune = !job->terms && !app_job_given(job, &options[NO_TUNE]);
    placement.loose_tiles = job->terms && job->terms->loose_tiles;
    placement.gpu_bytes = 1e9 * app_job_real(job, &options[GPU_MEMORY]);
    if (app_job_given(job, &options[CPU_SHARE]))
        placement.cpu_share = app_job_real(job, &options[CPU_SHARE]);
    placement.trace = job->terms || app_job_given(job, &options[TRACE]);
    placement.communicator = app_communicator();
    return placement;
}

static void interrupt(void *runtime, const char *reason)
{
    (void)reason;
    lattask_interrupt(runtime);
}

static bool calibrate(struct job *job, json_t *factors)
{
    bool done = true;
    const char *codelet = NULL;
    const json_t *factor = NULL;
    json_object_foreach (factors, codelet, factor)
        done = done && app_job_try_on(job, codelet,
                                      lattask_calibrate(job->runtime, codelet, app_json_to_real(factor)));
    return done;
}

/* A host may have a runtime open already. A path does not say what its policy is named. */
static void warn_of_other_scheduler(const struct job *job, const char *asked)
{
    const char *const used = lattask_runtime_describe(job->runtime)->scheduler;
    if (asked && !strchr(asked, '/') && strcmp(asked, used) != 0)
        app_progress_warn(job->progress, "--scheduler", "it is %s, not %s: runtimes share that of the first",
                          used, asked);
}

bool app_job_start_runtime(struct job *job, const lattask_runtime_options *placement)
{
    const char *const trace = app_job_text(job, &options[TRACE]);
    if (trace && !app_perfetto_check(job, trace))
        return false;

    /* StarPU counts the GPUs even where it is to use none, and waking their driver takes most of a second. */
    if (placement->devices == LATTASK_DEVICES_CPU && !job->host)
        setenv("CUDA_VISIBLE_DEVICES", "", 1);

    app_progress_say(job->progress, "starting the workers");
    const unsigned passed =
        1U << DEVICES | 1U << THREADS | 1U << SCHEDULER | 1U << SIMD | 1U << GPU_MEMORY | 1U << CPU_SHARE;
    const bool started = try_options(job, passed, lattask_start(placement, &job->runtime));
    if (!started)
        return false;
    warn_of_other_scheduler(job, placement->scheduler);
    app_host_on_stop(job->host, interrupt, job->runtime);
    return !job->terms || calibrate(job, job->terms->kernel_factors);
}

void app_job_tiles(const struct job *job, int tiles[2])
{
    tiles[0] = tiles[1] = 0;
    app_job_integers(job, &options[TILES], tiles);
}

bool app_job_make_lattice(struct job *job, const int dims[4], lattask_lattice **lattice)
{
    int tiles[2];
    app_job_tiles(job, tiles);
    return try_options(job, 1U << TILES, lattask_lattice_create(job->runtime, dims, tiles, lattice));
}

bool app_job_thin_tiles(struct job *job, const lattask_lattice *lattice, double bytes, int tiles[2])
{
    return !app_job_given(job, &options[TILES]) &&
           app_job_try(job, lattask_all_to_all_tiles(lattice, bytes, tiles)) &&
           tiles[1] != lattask_lattice_tiles(lattice)[1];
}

bool app_job_cut_for_all_to_all(struct job *job, double bytes, lattask_lattice **lattice)
{
    int tiles[2];
    lattask_lattice *thinner = NULL;
    if (!app_job_thin_tiles(job, *lattice, bytes, tiles))
        return job->failure.status == STATUS_DONE;
    if (!app_job_try(job,
                     lattask_lattice_create(job->runtime, lattask_lattice_dims(*lattice), tiles, &thinner)))
        return false;
    lattask_lattice_free(*lattice);
    *lattice = thinner;
    return true;
}

bool app_job_start(struct job *job, const int dims[4])
{
    const lattask_runtime_options placement = app_job_runtime_options(job);
    return app_job_start_runtime(job, &placement) && app_job_make_lattice(job, dims, &job->lattice);
}

void app_job_stop(struct job *job)
{
    if (job->failure.status != STATUS_DONE && app_rank_count() > 1)
        return; /* stopping would wait for messages that may never come */
    if (job->runtime && app_job_given(job, &options[TRACE]))
        app_perfetto_write(job, app_job_text(job, &options[TRACE]));
    app_job_stop_runtime(job);
}

void app_job_stop_runtime(struct job *job)
{
    app_host_forget_stop(job->host, job->runtime);
    lattask_lattice_free(job->lattice);
    lattask_stop(job->runtime);
    job->lattice = NULL;
    job->runtime = NULL;
}
