#include "outputs.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "steps/gauge/files.h"

#include <stdlib.h>
#include <sys/stat.h>

struct output {
    const char *path; /* NULL for none */
    bool is_folder;
};

static struct output output_of(const struct step_job *job)
{
    const struct settings *const settings = &job->job.settings;
    for (int i = 0; i < settings->count; i++)
        if (settings->entries[i].option->output != NO_OUTPUT && job->texts[i])
            return (struct output){job->texts[i], settings->entries[i].option->output == OUTPUT_FOLDER};
    return (struct output){job->texts[MAX_SETTINGS], false};
}

/* For free(). */
static char *path_beside(struct output output, const char *name)
{
    return output.is_folder
               ? app_path_within(output.path, name)
               : app_format("%.*s%s", (int)(app_file_name(output.path) - output.path), output.path, name);
}

bool app_outputs_exist(const struct step_job *job)
{
    return output_of(job).path != NULL;
}

bool app_outputs_prepare(struct step_job *job)
{
    const struct output output = output_of(job);
    if (!output.path)
        return true;
    const struct step_kind *const kind = job->step->command->step;
    char *const folder = path_beside(output, "");
    const bool fine =
        app_job_make_directory(&job->job, folder) && (!kind->check_outputs || kind->check_outputs(&job->job));
    free(folder);
    return fine;
}

static void warn_of_ending(const struct workflow *workflow, const struct step_job *job,
                           const struct option_spec *option)
{
    bool warned = false;
    for (size_t i = 0; !warned && i < json_array_size(workflow->configurations); i++) {
        char *const path = app_step_text(workflow, job->step, option, app_workflow_subject(workflow, i));
        warned = app_job_warn_of_ending(&job->job, path);
        free(path);
    }
}

void app_outputs_warn_of_endings(const struct workflow *workflow, const struct job *whole)
{
    for (const struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++) {
        struct step_job *const job = app_step_job_new(workflow, step, ANY_CONFIGURATION, whole);
        const struct settings *const settings = &job->job.settings;
        for (int i = 0; i < settings->count; i++)
            if (settings->entries[i].given && settings->entries[i].option->output == OUTPUT_FILE)
                warn_of_ending(workflow, job, settings->entries[i].option);
        app_step_job_free(job);
    }
}

/* A file that cannot be read gets no checksum, and so is written anew by the next run. */
json_t *app_outputs_list(const struct step_job *job)
{
    json_t *const list = json_array();
    for (size_t i = 0; i < json_array_size(job->job.written); i++) {
        const char *const path = app_text_at(job->job.written, i);
        json_t *const entry = app_ledger_entry(&job->ledger, path);
        json_t *const found = app_fingerprint_take(path, entry, NULL);
        json_array_append_new(list,
                              found ? found : json_pack("{s:o}", "name", app_json_text(app_file_name(path))));
        json_decref(entry);
    }
    return list;
}

/* For free(): where a listed file belongs, or NULL unless there is one of its size. */
static char *find(struct output output, const json_t *file)
{
    const char *const name = app_member_text(file, "name");
    char *const path = name ? path_beside(output, name) : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0 && status.st_size == app_member_integer(file, "bytes"))
        return path;
    free(path);
    return NULL;
}

static bool is_there(const struct step_job *job, const json_t *file, bool by_size,
                     const _Atomic bool *stopping)
{
    const struct output output = output_of(job);
    if (!output.path)
        return true;
    char *const path = find(output, file);
    const bool found = path && (by_size || app_ledger_confirm(&job->ledger, path, file, stopping));
    free(path);
    return found;
}

bool app_outputs_are_there(const struct step_job *job, const json_t *list, bool by_size,
                           const _Atomic bool *stopping)
{
    size_t i = 0;
    while (i < json_array_size(list) && is_there(job, json_array_get(list, i), by_size, stopping))
        i++;
    return i == json_array_size(list);
}

void app_outputs_drop_missing(const struct step_job *job, json_t *list, bool by_size,
                              const _Atomic bool *stopping)
{
    for (size_t i = json_array_size(list); i > 0; i--)
        if (!is_there(job, json_array_get(list, i - 1), by_size, stopping))
            json_array_remove(list, i - 1);
}

bool app_outputs_adopt(const struct step_job *job, json_t *list, const _Atomic bool *stopping)
{
    const struct output output = output_of(job);
    bool fine = true;
    for (size_t i = 0; fine && output.path && i < json_array_size(list); i++) {
        char *const path = find(output, json_array_get(list, i));
        json_t *const fingerprint = path ? app_fingerprint_take(path, NULL, stopping) : NULL;
        json_object_update(json_array_get(list, i), fingerprint);
        fine = !path ||
               (fingerprint && (!output.is_folder || app_ledger_enter(&job->ledger, path, fingerprint)));
        json_decref(fingerprint);
        free(path);
    }
    return fine;
}
