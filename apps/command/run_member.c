/* How a job has run: the member `run` of its report. */
#include "job.h"

#include "ranks/ranks.h"

#include <stdio.h>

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

void app_print_workers(const json_t *run)
{
    const json_t *const devices = json_object_get(run, "devices");
    const long long gpus = app_member_integer(devices, "gpu"), cpus = app_member_integer(devices, "cpu");
    if (app_member_integer(devices, "ranks") > 1)
        printf("%lld ranks, the first with ", app_member_integer(devices, "ranks"));
    if (gpus > 0)
        printf("%lld x %s and ", gpus, app_member_text(devices, "gpu_name"));
    printf("%lld CPU worker%s (%s)", cpus, cpus == 1 ? "" : "s", app_member_text(run, "simd"));
}

void app_print_run(const json_t *report)
{
    const json_t *const run = json_object_get(report, "run"), *const tiles = json_object_get(run, "tiles");
    if (app_member_integer(run, "tasks") == 0)
        return;
    printf("\n%.2f s", app_member_real(run, "seconds"));
    if (json_object_get(run, "multigrid_seconds"))
        printf(" (%.2f s to set up multigrid)", app_member_real(run, "multigrid_seconds"));
    printf(" on ");
    app_print_workers(run);
    printf("; scheduler %s, tiles %lld,%lld, %lld tasks, %.1f MB of fields\n",
           app_member_text(run, "scheduler"), app_integer_at(tiles, 0), app_integer_at(tiles, 1),
           app_member_integer(run, "tasks"), 1e-6 * app_member_real(run, "peak_field_bytes"));
}
