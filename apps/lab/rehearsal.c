#include "rehearsal.h"

#include "base/fingerprint.h"
#include "cli/command_line.h"
#include "ranks/ranks.h"
#include "scratch.h"
#include "workflow/store/store.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* Results name their files, and the scratch folder's path is no part of what they have computed. */
static uint32_t add_text(uint32_t checksum, const char *text, const char *scratch)
{
    for (const char *found = NULL; (found = strstr(text, scratch)); text = found + strlen(scratch))
        checksum = libdeflate_crc32(checksum, text, (size_t)(found - text));
    return libdeflate_crc32(checksum, text, strlen(text));
}

/* It changes the result. */
static uint32_t add_result(uint32_t checksum, json_t *result, const char *scratch)
{
    const json_t *const files = json_object_get(app_provenance_of(result), "files");
    json_t *const contents = json_array();
    for (size_t i = 0; i < json_array_size(files); i++)
        json_array_append_new(contents, json_integer(app_fingerprint_checksum(json_array_get(files, i))));
    json_object_set_new(result, "run", contents);
    char *const text = json_dumps(result, JSON_COMPACT | JSON_REAL_PRECISION(17));
    checksum = add_text(checksum, text ? text : "", scratch);
    free(text);
    return checksum;
}

static json_t *sum_up_results(struct job *job, const char *folder)
{
    json_t *const values = json_object(), *index = NULL;
    app_store_read_index(folder, &index, &job->failure);
    const json_t *const steps = json_object_get(index, "steps"), *const configurations =
                                                                     json_object_get(index, "configurations");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const char *const step = app_member_text(json_array_get(steps, i), "name");
        uint32_t checksum = 0;
        for (size_t k = 0; k < json_array_size(configurations); k++) {
            json_t *result = NULL;
            app_store_read_result(folder, app_member_text(json_array_get(configurations, k), "name"), step,
                                  &result, &job->failure);
            checksum = add_result(checksum, result, job->terms->scratch);
            json_decref(result);
        }
        json_object_set_new(values, step, json_sprintf("%08x", checksum));
    }
    json_decref(index);
    return values;
}

/* The first rank has the books. */
static json_t *find_values(struct job *job, const char *folder)
{
    json_t *const own = app_rank() == 0 ? sum_up_results(job, folder) : NULL;
    json_t *const values = app_group_copy_first(app_all_ranks(), own);
    json_decref(own);
    return values;
}

/* Makes it a job of `run`, which keeps the options that both commands have. */
static bool turn_into_run(struct job *job, const struct trial *trial, char *folder)
{
    const struct settings own = job->settings;
    job->settings.count = job->operand_count = 0;
    char *const words[] = {(char[]){"--dry-run"}, (char[]){"--output"}, folder, (char[]){"--"},
                           (char *)trial->workload.path};
    const int skipped = trial->repeats > 0;
    enum request request = REQUEST_JSON;
    if (!app_command_line_parse(&app_run_command, (int)(sizeof words / sizeof *words) - skipped,
                                words + skipped, job, &request))
        return false;
    for (const struct setting *setting = own.entries; setting < own.entries + own.count; setting++) {
        struct setting *const same = app_setting_named(&job->settings, setting->option->name);
        if (same && same->option == setting->option)
            *same = *setting;
    }
    return true;
}

static bool run_once(struct job *job)
{
    json_decref(app_run_command.run(job));
    return app_group_settle(app_all_ranks(), &job->failure, true);
}

/* A simulation would fail only at the first field, and for each configuration. */
static bool check(struct job *job)
{
    return run_once(job) && (!lattask_runtime_describe(job->runtime)->simulated ||
                             FAIL(&job->failure,
                                  "%s: a simulation has no fields to read and no residuals to wait for, so "
                                  "it takes only the built-in workloads",
                                  job->operands[0]));
}

static bool time_once(struct job *job, const char *folder, struct runs *runs)
{
    if (!run_once(job))
        return false;
    app_runs_add(runs, job, find_values(job, folder));
    if (!app_group_share(app_all_ranks(), &job->failure))
        return false;
    app_job_stop_runtime(job);
    app_scratch_empty(job->terms->scratch);
    return true;
}

bool app_rehearse(struct job *job, const struct trial *trial, struct runs *runs)
{
    char *const folder = app_path_within(job->terms->scratch, "results");
    job->made_folders = NULL;
    bool done = turn_into_run(job, trial, folder) && (trial->repeats > 0 || check(job));
    for (int i = 0; done && i < trial->repeats; i++)
        done = time_once(job, folder, runs);
    free(folder);
    return done;
}
