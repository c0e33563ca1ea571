#include "chain.h"

#include "cli/memory.h"
#include "cli/paths.h"
#include "cli/ranks.h"
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD "chain.json"

#define FILE_NAME "gauge.%04d.%s"

enum { RECORD_SCHEMA = 1 };

static bool name_within(const struct chain *chain, const char *name, char path[PATH_MAX])
{
    char *const whole = app_path_within(chain->directory, name);
    const bool fits = snprintf(path, PATH_MAX, "%s", whole) < PATH_MAX;
    free(whole);
    return fits || FAIL(&chain->job->failure, "%s: %s", chain->directory, strerror(ENAMETOOLONG));
}

bool app_chain_name_file(const struct chain *chain, int index, char path[PATH_MAX])
{
    char name[32];
    snprintf(name, sizeof name, FILE_NAME, index, lattask_format_name(chain->format));
    return name_within(chain, name, path);
}

/* The lock ends with the process. A file system that has no locks does without. */
bool app_chain_claim(const struct chain *chain)
{
    if (!app_job_make_directory(chain->job, chain->directory))
        return false;
    const int descriptor = app_rank() == 0 ? open(chain->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    return descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           FAIL(&chain->job->failure, "%s: another run is generating there", chain->directory);
}

static bool check_record(const struct chain *chain, const char *path, const json_t *record)
{
    struct failure *const failure = &chain->job->failure;
    if (!app_json_check_schema(record, RECORD_SCHEMA, path, failure))
        return false;
    if (app_member_integer(record, "schema") < 1 || !json_is_array(json_object_get(record, "plaquettes")))
        return FAIL(failure, "%s is not a chain's record", path);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (chain->settings, key, value)
        if (!json_equal(value, json_object_get(record, key)))
            return FAIL(failure, "%s: that chain has another `%s`, and cannot go on with this one", path,
                        key);
    return true;
}

bool app_chain_read_record(struct chain *chain)
{
    char path[PATH_MAX];
    struct stat status;
    if (!name_within(chain, RECORD, path))
        return false;
    if (stat(path, &status) != 0)
        return true;
    json_error_t error = {.text = "not a plain file"};
    json_t *const record = S_ISREG(status.st_mode) ? json_load_file(path, 0, &error) : NULL;
    const bool fits = record ? check_record(chain, path, record)
                             : FAIL(&chain->job->failure, "%s: cannot read: %s", path, error.text);
    chain->has_record = fits;
    if (fits)
        json_array_extend(chain->plaquettes, json_object_get(record, "plaquettes"));
    json_decref(record);
    return fits;
}

static bool check_replaceable(const struct chain *chain, const char *path, file_kind *kind)
{
    if (app_job_may_replace(chain->job, path, kind))
        return app_job_check_replaceable(chain->job, path, kind);
    return FAIL(&chain->job->failure, "%s exists%s", path,
                chain->has_record ? ", but is not in this chain's record (--overwrite replaces it)"
                                  : " (--overwrite replaces it, and --resume goes on with a chain)");
}

bool app_chain_prepare(const struct chain *chain, int count)
{
    struct job *const job = chain->job;
    const int first = (int)json_array_size(chain->plaquettes);
    file_kind *const own_kind =
        chain->format == LATTASK_FORMAT_OPENQCD ? app_is_openqcd_file : app_is_gauge_file;
    char path[PATH_MAX];
    for (int i = first; i < count; i++) {
        /* A run that was killed between a file and its record has left one file more. */
        const bool may_be_own = chain->has_record && i == first;
        if (!app_chain_name_file(chain, i, path) ||
            !check_replaceable(chain, path, may_be_own ? own_kind : COSTLY_FILE) ||
            (i == first && !app_job_check_writable(job, path)))
            return false;
    }
    if (!name_within(chain, RECORD, path) ||
        (!chain->has_record && !check_replaceable(chain, path, COSTLY_FILE)))
        return false;
    if (first > 0 && app_chain_name_file(chain, first - 1, path) && !app_path_is_taken(path))
        return FAIL(&job->failure, "%s is missing, and the chain can go on only from that, its last file",
                    path);
    if (app_chain_name_file(chain, first > count ? first : count, path) && app_path_is_taken(path))
        app_progress_warn(job->progress, path, "this and any later files are not in this chain's record");
    return job->failure.status == STATUS_DONE;
}

bool app_chain_write_record(const struct chain *chain)
{
    char path[PATH_MAX];
    if (!name_within(chain, RECORD, path))
        return false;
    json_t *const record = app_json_stored(RECORD_SCHEMA);
    json_object_update(record, chain->settings);
    json_object_set(record, "plaquettes", chain->plaquettes);
    if (app_rank() == 0)
        app_job_try(chain->job, app_json_save(record, path));
    json_decref(record);
    return app_ranks_share(&chain->job->failure);
}

static bool is_in_record_beside(const char *path)
{
    const char *const name = app_file_name(path);
    char *const record_path = app_format("%.*s" RECORD, (int)(name - path), path);
    struct stat status;
    json_t *const record = stat(record_path, &status) == 0 && S_ISREG(status.st_mode)
                               ? json_load_file(record_path, 0, NULL)
                               : NULL;
    const char *const format = app_member_text(record, "format");
    const int count = format ? (int)json_array_size(json_object_get(record, "plaquettes")) : 0;
    bool found = false;
    for (int i = 0; !found && i < count; i++) {
        char own[NAME_MAX];
        snprintf(own, sizeof own, FILE_NAME, i, format);
        found = strcmp(own, name) == 0;
    }
    json_decref(record);
    free(record_path);
    return found;
}

bool app_is_file_of_chain(const char *path)
{
    char target[PATH_MAX];
    return is_in_record_beside(path) || (realpath(path, target) && is_in_record_beside(target));
}
