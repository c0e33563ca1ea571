/* Starts and stops the runtime as the options say, and reports how the job ran. */
#include "job.h"

#include "perfetto.h"
#include "ranks.h"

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

const char *const app_bits_names[] = {"32", "64", NULL};

bool app_job_given(const struct job *job, const struct option_spec *option)
{
    return app_setting(&job->settings, option)->given;
}

int app_job_integer(const struct job *job, const struct option_spec *option)
{
    return (int)app_setting(&job->settings, option)->integers[0];
}

void app_job_integers(const struct job *job, const struct option_spec *option, int *values)
{
    const struct setting *const setting = app_setting(&job->settings, option);
    for (int i = 0; i < setting->count; i++)
        values[i] = (int)setting->integers[i];
}

double app_job_real(const struct job *job, const struct option_spec *option)
{
    return app_setting(&job->settings, option)->reals[0];
}

const char *app_job_text(const struct job *job, const struct option_spec *option)
{
    return app_setting(&job->settings, option)->text;
}

bool app_job_assign(struct job *job, const struct option_spec *option, const char *text)
{
    return app_setting_assign(app_setting_named(&job->settings, option->name), text, &job->failure);
}

void app_parameter_set(json_t *parameters, const struct option_spec *option, json_t *value)
{
    char key[PHRASE_SIZE];
    if (value)
        json_object_set_new(parameters, app_option_key(option, key), value);
    else
        json_object_del(parameters, app_option_key(option, key));
}

void app_parameters_keep_given(json_t *parameters, const struct option_group *group, const struct job *job)
{
    for (const struct option_spec *option = group->options; option->name; option++)
        if (!app_job_given(job, option))
            app_parameter_set(parameters, option, NULL);
}

bool app_job_try(struct job *job, lattask_status status)
{
    return status == LATTASK_OK || FAIL(&job->failure, "%s", lattask_error_message());
}

bool app_job_try_on(struct job *job, const char *subject, lattask_status status)
{
    return status == LATTASK_OK || FAIL(&job->failure, "%s: %s", subject, lattask_error_message());
}

bool app_job_measure(struct job *job, measurement *measure, lattask_field *gauge, double *values,
                     size_t count)
{
    lattask_result *result = NULL;
    const bool done = app_job_try(job, lattask_result_create(job->lattice, &result)) &&
                      app_job_try(job, measure(gauge, result)) &&
                      app_job_try(job, lattask_result_wait(result, values, count));
    lattask_result_free(result);
    return done;
}

/* Like app_job_try, for a call that was passed these options, a bit for each. The library does not know their
 * names, so the message starts with those that the user gave, and a value that it refuses is wrong usage. */
static bool try_options(struct job *job, unsigned passed, lattask_status status)
{
    if (status == LATTASK_OK)
        return true;
    char given[PHRASE_SIZE] = "";
    for (unsigned i = 0; i < OPTION_COUNT; i++) {
        const size_t used = strlen(given);
        const struct setting *const setting = app_setting(&job->settings, &options[i]);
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
    if (started)
        app_host_on_stop(job->host, interrupt, job->runtime);
    return started && (!job->terms || calibrate(job, job->terms->kernel_factors));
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

bool app_job_cut_for_all_to_all(struct job *job, double bytes, lattask_lattice **lattice)
{
    int tiles[2];
    lattask_lattice *thinner = NULL;
    if (app_job_given(job, &options[TILES]))
        return true;
    if (!app_job_try(job, lattask_all_to_all_tiles(*lattice, bytes, tiles)))
        return false;
    if (tiles[1] == lattask_lattice_tiles(*lattice)[1])
        return true;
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

static const lattask_runtime_info *runtime_of(const struct job *job)
{
    static const lattask_runtime_info no_workers = {.scheduler = "none", .simd = "none"};
    return job->runtime ? lattask_runtime_describe(job->runtime) : &no_workers;
}

static json_t *describe_devices(const lattask_runtime_info *info)
{
    json_t *const devices = json_pack("{s:i, s:i}", "cpu", info->cpu_workers, "gpu", info->gpus);
    if (info->gpus > 0)
        json_object_update_new(devices, json_pack("{s:o, s:i}", "gpu_name", app_json_text(info->gpu_name),
                                                  "gpu_streams", info->streams));
    return devices;
}

json_t *app_job_describe_run(const struct job *job, double seconds)
{
    const lattask_runtime_info *const info = runtime_of(job);
    json_t *const devices = describe_devices(info);
    json_object_set_new(devices, "ranks",
                        json_integer(info->ranks > app_rank_count() ? info->ranks : app_rank_count()));
    const int *const tiles = job->lattice ? lattask_lattice_tiles(job->lattice) : (const int[]){0, 0};
    json_t *const run = json_pack("{s:s, s:o, s:o, s:o, s:s, s:f}", "version", lattask_version(), "devices",
                                  devices, "scheduler", app_json_text(info->scheduler), "tiles",
                                  app_json_integers(tiles, 2), "simd", info->simd, "seconds", seconds);
    if (job->multigrid_seconds > 0)
        json_object_set_new(run, "multigrid_seconds", app_json_real(job->multigrid_seconds));
    if (job->solving_seconds > 0)
        json_object_set_new(run, "solving_seconds", app_json_real(job->solving_seconds));
    if (job->solved_vectors > 0 || json_array_size(job->solves) > 0)
        json_object_set_new(run, "solved_vectors", json_integer(job->solved_vectors));
    return run;
}

static void add_counts(const lattask_runtime_info *info, json_t *object)
{
    json_object_set_new(object, "tasks", json_integer((json_int_t)info->tasks));
    json_object_set_new(object, "peak_field_bytes", json_integer((json_int_t)info->peak_bytes));
}

static json_t *describe_ranks(const struct job *job)
{
    json_t *const own = json_pack("{s:o}", "devices", describe_devices(runtime_of(job)));
    add_counts(runtime_of(job), own);
    json_object_update(own, job->of_rank);
    json_t *const all = app_group_gather(app_all_ranks(), own);
    json_decref(own);
    return all;
}

void app_job_report_run(const struct job *job, json_t *report)
{
    json_t *const by_rank = describe_ranks(job);
    if (report) {
        json_t *const run = app_job_describe_run(job, app_wall_seconds() - job->progress->started);
        add_counts(runtime_of(job), run);
        if (job->reading_seconds > 0)
            json_object_set_new(run, "reading_seconds", app_json_real(job->reading_seconds));
        if (job->runtime)
            json_object_set(run, "by_rank", by_rank);
        json_object_update(run, json_object_get(report, "run")); /* what a command knows better */
        json_object_set_new(report, "run", run);
    }
    json_decref(by_rank);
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

void app_print_run(const json_t *report)
{
    const json_t *const run = json_object_get(report, "run");
    const json_t *const devices = json_object_get(run, "devices");
    const json_t *const tiles = json_object_get(run, "tiles");
    const long long gpus = app_member_integer(devices, "gpu");
    const long long cpus = app_member_integer(devices, "cpu");
    if (app_member_integer(run, "tasks") == 0)
        return;
    printf("\n%.2f s", app_member_real(run, "seconds"));
    if (json_object_get(run, "multigrid_seconds"))
        printf(" (%.2f s to set up multigrid)", app_member_real(run, "multigrid_seconds"));
    printf(" on ");
    if (app_member_integer(devices, "ranks") > 1)
        printf("%lld ranks, the first with ", app_member_integer(devices, "ranks"));
    if (gpus > 0)
        printf("%lld x %s and ", gpus, app_member_text(devices, "gpu_name"));
    printf("%lld CPU worker%s (%s); scheduler %s, tiles %lld,%lld, %lld tasks, %.1f MB of fields\n", cpus,
           cpus == 1 ? "" : "s", app_member_text(run, "simd"), app_member_text(run, "scheduler"),
           json_integer_value(json_array_get(tiles, 0)), json_integer_value(json_array_get(tiles, 1)),
           app_member_integer(run, "tasks"), 1e-6 * app_member_real(run, "peak_field_bytes"));
}
