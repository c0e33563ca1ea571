#include "chain.h"

#include "base/memory.h"
#include "base/paths.h"
#include "hmc/trajectories.h"
#include "steps/gauge/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "gauge.%04d.%s"

/* The heat bath's record names no action. Any other has a later schema, so that no earlier lattask takes it
 * for one of the heat bath. */
enum { HEAT_BATH_SCHEMA = 1, RECORD_SCHEMA = 2 };

static bool has_trajectories(const struct chain *chain)
{
    return json_object_get(chain->settings, "action") != NULL;
}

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

bool app_chain_is_kept_here(const struct chain *chain)
{
    return app_group_rank(chain->group) == 0;
}

bool app_chain_lock(struct chain *chain)
{
    chain->lock = app_chain_is_kept_here(chain) ? opendir(chain->directory) : NULL;
    if (!chain->lock || flock(dirfd(chain->lock), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    app_chain_unlock(chain);
    return false;
}

void app_chain_unlock(struct chain *chain)
{
    if (chain->lock)
        closedir(chain->lock);
    chain->lock = NULL;
}

static bool refuse_setting(const struct chain *chain, const char *path, const char *key, const json_t *stored)
{
    char *const text = json_dumps(stored, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    app_failure_set(&chain->job->failure, STATUS_FAILED,
                    "%s: that chain has another `%s` (%s), and cannot go on with this one", path, key,
                    text ? text : "none");
    snprintf(chain->job->failure.option, sizeof chain->job->failure.option, "%s", key);
    app_dash_name(chain->job->failure.option);
    free(text);
    return false;
}

/* A new reference. */
static json_t *action_of(const json_t *settings)
{
    json_t *const action = json_object_get(settings, "action");
    return action ? json_incref(action) : json_string("wilson");
}

static bool check_action(const struct chain *chain, const char *path, const json_t *record)
{
    json_t *const stored = action_of(record), *const own = action_of(chain->settings);
    const bool fits = json_equal(stored, own) || refuse_setting(chain, path, "action", stored);
    json_decref(stored);
    json_decref(own);
    return fits;
}

static bool check_record(const struct chain *chain, const char *path, const json_t *record)
{
    struct failure *const failure = &chain->job->failure;
    if (!app_json_check_schema(record, RECORD_SCHEMA, path, failure))
        return false;
    if (app_member_integer(record, "schema") < 1 || !json_is_array(json_object_get(record, "plaquettes")))
        return FAIL(failure, "%s is not a chain's record", path);
    if (!check_action(chain, path, record))
        return false;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (chain->settings, key, value)
        if (!json_equal(value, json_object_get(record, key)))
            return refuse_setting(chain, path, key, json_object_get(record, key));
    return true;
}

bool app_chain_read_record(struct chain *chain)
{
    char path[PATH_MAX];
    struct stat status;
    chain->resumes = true;
    chain->has_record = false;
    json_array_clear(chain->plaquettes);
    if (!name_within(chain, CHAIN_RECORD, path))
        return false;
    if (stat(path, &status) != 0)
        return true;
    json_error_t error = {.text = "not a plain file"};
    json_t *const record = S_ISREG(status.st_mode) ? json_load_file(path, 0, &error) : NULL;
    const bool fits = record ? check_record(chain, path, record)
                             : FAIL(&chain->job->failure, "%s: cannot read: %s", path, error.text);
    chain->has_record = fits;
    chain->had_others = fits && chain->pseudofermions &&
                        !json_equal(chain->pseudofermions, json_object_get(record, "pseudofermions"));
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
                : chain->resumes  ? ", but has no " CHAIN_RECORD " beside it (--overwrite replaces it)"
                                  : " (--overwrite replaces it, and --resume goes on with a chain)");
}

/* The heat bath has no history, and removes only another chain's. */
static bool takes_history_path(const struct chain *chain, const char *path)
{
    return has_trajectories(chain) || app_is_trajectories_file(path);
}

/* The checkpoint is hidden, so it outlasts `rm *`. It goes unasked, unless it is the new chain's start. */
static bool check_room_for_record(const struct chain *chain)
{
    char path[PATH_MAX];
    return name_within(chain, CHAIN_RECORD, path) && check_replaceable(chain, path, COSTLY_FILE) &&
           name_within(chain, CHECKPOINT_FILE, path) && check_replaceable(chain, path, app_is_gauge_file) &&
           name_within(chain, TRAJECTORIES_FILE, path) &&
           (!takes_history_path(chain, path) || check_replaceable(chain, path, COSTLY_FILE));
}

bool app_chain_check_room(const struct chain *chain, int count)
{
    const int first = app_chain_length(chain);
    file_kind *const own_kind =
        chain->format == LATTASK_FORMAT_OPENQCD ? app_is_openqcd_file : app_is_gauge_file;
    char path[PATH_MAX];
    for (int i = first; i < count; i++) {
        /* A run that was killed between a file and its record has left one file more. */
        const bool may_be_own = chain->has_record && i == first;
        if (!app_chain_name_file(chain, i, path) ||
            !check_replaceable(chain, path, may_be_own ? own_kind : COSTLY_FILE))
            return false;
    }
    return chain->has_record || check_room_for_record(chain);
}

bool app_chain_write_record(const struct chain *chain)
{
    char path[PATH_MAX];
    if (!name_within(chain, CHAIN_RECORD, path))
        return false;
    json_t *const record = app_json_stored(has_trajectories(chain) ? RECORD_SCHEMA : HEAT_BATH_SCHEMA);
    json_object_update(record, chain->settings);
    json_object_set(record, "pseudofermions", chain->pseudofermions);
    json_object_set(record, "plaquettes", chain->plaquettes);
    if (app_chain_is_kept_here(chain))
        app_job_try(chain->job, app_json_save(record, path));
    json_decref(record);
    return app_group_share(chain->group, &chain->job->failure);
}

bool app_chain_begin_record(const struct chain *chain)
{
    char path[PATH_MAX];
    if (app_chain_is_kept_here(chain) && name_within(chain, CHECKPOINT_FILE, path))
        unlink(path);
    if (app_chain_is_kept_here(chain) && name_within(chain, TRAJECTORIES_FILE, path) &&
        takes_history_path(chain, path))
        unlink(path);
    return app_chain_write_record(chain);
}

json_t *app_chain_record_in(const char *directory)
{
    char *const path = app_path_within(directory, CHAIN_RECORD);
    struct stat status;
    json_t *const record =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? json_load_file(path, 0, NULL) : NULL;
    free(path);
    return record;
}

bool app_is_book_of_chain(const char *name)
{
    return strcmp(name, CHAIN_RECORD) == 0 || strcmp(name, TRAJECTORIES_FILE) == 0;
}

static bool is_in_record_beside(const char *path)
{
    const char *const name = app_file_name(path);
    char *const directory = app_format("%.*s.", (int)(name - path), path);
    json_t *const record = app_chain_record_in(directory);
    const char *const format = app_member_text(record, "format");
    const int count = format ? (int)json_array_size(json_object_get(record, "plaquettes")) : 0;
    bool found = false;
    for (int i = 0; !found && i < count; i++) {
        char own[NAME_MAX];
        snprintf(own, sizeof own, FILE_NAME, i, format);
        found = strcmp(own, name) == 0;
    }
    json_decref(record);
    free(directory);
    return found;
}

bool app_is_file_of_chain(const char *path)
{
    char target[PATH_MAX];
    return is_in_record_beside(path) || (realpath(path, target) && is_in_record_beside(target));
}
