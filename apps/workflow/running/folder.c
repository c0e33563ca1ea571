#include "folder.h"

#include "analysis/chains.h"
#include "analysis/export/export.h"
#include "base/fingerprint.h"
#include "base/memory.h"
#include "maker.h"
#include "workflow/store/store.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* `own` is an array of this workflow's names. */
static void warn_of_dropped(const struct campaign *campaign, const json_t *index, const char *key,
                            const json_t *own)
{
    const json_t *const earlier = json_object_get(index, key);
    json_t *const dropped = json_object();
    for (size_t i = 0; i < json_array_size(earlier); i++)
        json_object_set_new(dropped, app_member_text(json_array_get(earlier, i), "name"), json_true());
    for (size_t i = 0; i < json_array_size(own); i++)
        json_object_del(dropped, app_text_at(own, i));
    if (json_object_size(dropped) > 0) {
        app_progress_warn(
            campaign->job->progress, campaign->folder,
            "this workflow lacks %zu of the last one's %s, such as '%s': their results stay, but leave "
            "the exports and the report",
            json_object_size(dropped), key, json_object_iter_key(json_object_iter(dropped)));
    }
    json_decref(dropped);
}

/* The folder's files may be replaced only where it is a campaign's. */
bool app_folder_check(struct campaign *campaign)
{
    static const char *const replaced[] = {HDF5_FILE, ROWS_FILE};
    struct failure *const failure = &campaign->job->failure;
    json_t *index = NULL;
    bool fine = app_store_read_index(campaign->folder, &index, failure);
    char *const lock = app_path_within(campaign->folder, LOCK_FILE);
    for (size_t i = 0; fine && !index && access(lock, F_OK) != 0 && i < sizeof replaced / sizeof *replaced;
         i++) {
        char *const path = app_path_within(campaign->folder, replaced[i]);
        fine = app_job_may_replace(campaign->job, path, COSTLY_FILE) ||
               FAIL(failure, "%s exists, and is no campaign's (--overwrite replaces it)", path);
        free(path);
    }
    const json_t *const names = campaign->workflow.names;
    for (size_t i = 0; fine && i < json_array_size(names); i++) {
        char *const path = app_path_within(campaign->folder, app_text_at(names, i));
        struct stat status;
        fine = stat(path, &status) != 0 || S_ISDIR(status.st_mode) ||
               FAIL(failure,
                    "%s must be a folder, and is the configuration itself or another file: choose another "
                    "--output",
                    path);
        free(path);
    }
    json_t *const steps = app_step_names(&campaign->workflow, campaign->workflow.order);
    warn_of_dropped(campaign, index, "steps", steps);
    warn_of_dropped(campaign, index, "configurations", names);
    json_decref(steps);
    free(lock);
    json_decref(index);
    return fine;
}

bool app_folder_open(struct campaign *campaign)
{
    struct job *const job = campaign->job;
    if (!app_job_make_directory(job, campaign->folder) ||
        !app_locks_open(&campaign->locks, campaign->folder, &job->failure))
        return false;
    const struct workflow *const workflow = &campaign->workflow;
    for (const struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++)
        if (!app_lock_recipe(&campaign->locks, step->name, step->recipe))
            return FAIL(
                &job->failure,
                "%s: another job is running a different step '%s' there: stop it, or choose another --output",
                campaign->folder, step->name);
    return true;
}

void app_folder_recall(struct campaign *campaign)
{
    json_t *const by_name = app_store_indexed_inputs(campaign->folder);
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++)
        app_fingerprint_recall(each->input, json_object_get(by_name, each->name));
    json_decref(by_name);
}

/* Only its checksum tells whether a touched file's results hold. A job that must stop has no time to read a
 * whole ensemble, and those that it leaves are taken by their sizes, with a warning. */
static void read_touched_inputs(struct campaign *campaign)
{
    const double patience = 2, end = app_wall_seconds() + patience;
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count && app_wall_seconds() < end; each++) {
        if (app_fingerprint_is_complete(each->input))
            continue;
        json_t *const earlier = app_store_any_input(campaign->folder, each->name);
        app_fingerprint_recall(each->input, earlier);
        if (app_same_size(each->input, earlier))
            app_fingerprint_complete(each->input, each->path, NULL, &(struct failure){0});
        json_decref(earlier);
    }
}

/* The index is written anew at the end, which reports any failure. Threads share the folder's lock. */
void app_folder_add_input(const struct configuration *configuration)
{
    struct campaign *const campaign = configuration->campaign;
    char *const path = app_path_within(campaign->folder, INDEX_FILE);
    json_t *index = NULL;
    pthread_mutex_lock(&campaign->lock);
    app_lock(&campaign->locks, NULL);
    app_store_read_index(campaign->folder, &index, &(struct failure){0});
    json_t *const inputs = json_object_get(index, "configurations");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *const input = json_array_get(inputs, i);
        if (json_equal(json_object_get(input, "name"), json_object_get(configuration->input, "name")) &&
            !json_equal(input, configuration->input) && json_array_set(inputs, i, configuration->input) == 0)
            (void)app_json_save(index, path);
    }
    app_unlock(&campaign->locks, NULL);
    pthread_mutex_unlock(&campaign->lock);
    json_decref(index);
    free(path);
}

/* Other jobs may have made them, and have results of them. */
static void describe_made_files(struct campaign *campaign)
{
    for (struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++)
        if (each->maker && !each->claim.assessed)
            app_configuration_describe(each, &(struct failure){0});
}

static json_t *make_index(const struct campaign *campaign)
{
    json_t *const configurations = json_array(), *const steps = json_array();
    for (const struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++)
        json_array_append_new(configurations, json_is_object(each->input)
                                                  ? json_incref(each->input)
                                                  : json_pack("{s:s}", "name", each->name));
    for (int i = 0; i < campaign->workflow.step_count; i++) {
        const struct step *const step = &campaign->workflow.steps[i];
        json_array_append_new(steps, json_pack("{s:s, s:O}", "name", step->name, "recipe", step->recipe));
    }
    json_t *const index = app_json_stored(STORE_SCHEMA);
    json_object_set_new(index, "configurations", configurations);
    json_object_set_new(index, "steps", steps);
    json_object_set_new(index, "failures", app_campaign_failures(campaign));
    return index;
}

/* A new array. The workflow need not have made them. */
static json_t *find_chains(const struct campaign *campaign)
{
    json_t *const chains = json_array(), *const folders = json_object(), *const seen = json_object();
    for (const struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++) {
        char *const path = app_real_path(each->path, folders);
        char *const directory = app_format("%.*s", (int)(app_file_name(path) - path), path);
        const bool is_expected = each->maker && each->maker->generator.dynamics;
        if (!json_object_get(seen, directory) && (is_expected || app_is_file_of_chain(path)))
            json_array_append_new(chains, app_chain_found_in(directory, each->name, is_expected));
        json_object_set_new_nocheck(seen, directory, json_true());
        free(directory);
        free(path);
    }
    json_decref(seen);
    json_decref(folders);
    return chains;
}

bool app_folder_summarize(struct campaign *campaign, bool with_exports)
{
    struct job *const job = campaign->job;
    app_lock(&campaign->locks, NULL);
    describe_made_files(campaign);
    app_folder_recall(campaign);
    read_touched_inputs(campaign);
    json_t *const index = make_index(campaign), *const chains = find_chains(campaign);
    char *const path = app_path_within(campaign->folder, INDEX_FILE);
    app_progress_announce(job->progress, with_exports ? "writing " HDF5_FILE " and " ROWS_FILE
                                                      : "no configuration has ended yet");
    const bool done =
        app_job_try(job, app_json_save(index, path)) &&
        app_chains_store(campaign->folder, chains, &job->failure) &&
        (!with_exports || app_export(campaign->folder, index, chains, job->progress, &job->failure));
    app_unlock(&campaign->locks, NULL);
    free(path);
    json_decref(chains);
    json_decref(index);
    return done;
}
