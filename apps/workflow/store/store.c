#include "store.h"

#include "base/memory.h"
#include "locks.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RESULT_ENDING ".json"
#define MARK_ENDING ".unfinished"
#define LEDGER_ENDING ".files"

const char *const app_store_files[] = {INDEX_FILE, CHAINS_FILE, HDF5_FILE, ROWS_FILE,
                                       PAGE_FILE,  LOCK_FILE,   NULL};

bool app_store_reserves(const char *name)
{
    const char *const *file = app_store_files;
    while (*file && strcmp(*file, name) != 0)
        file++;
    return *file != NULL;
}

static bool is_result_name(const char *name)
{
    return fnmatch("?*" RESULT_ENDING, name, FNM_PERIOD) == 0;
}

bool app_store_reserves_beside_results(const char *name)
{
    return is_result_name(name) || fnmatch(".*" MARK_ENDING, name, 0) == 0 ||
           fnmatch(".*" LEDGER_ENDING, name, 0) == 0 || strcmp(name, REPLACED_FOLDER) == 0;
}

static char *path_of(const char *folder, const char *configuration, const char *start, const char *step,
                     const char *ending)
{
    char *const own = app_path_within(folder, configuration);
    char *const path = app_format("%s/%s%s%s", own, start, step, ending);
    free(own);
    return path;
}

char *app_store_result_path(const char *folder, const char *configuration, const char *step)
{
    return path_of(folder, configuration, "", step, RESULT_ENDING);
}

char *app_store_mark_path(const char *folder, const char *configuration, const char *step)
{
    return path_of(folder, configuration, ".", step, MARK_ENDING);
}

char *app_store_ledger_path(const char *folder, const char *configuration, const char *step)
{
    return path_of(folder, configuration, ".", step, LEDGER_ENDING);
}

enum finding { ABSENT, PRESENT, UNREADABLE };

/* `*value` is NULL for a file that is no JSON. */
static enum finding load(const char *path, json_t **value, struct failure *failure)
{
    struct stat status;
    *value = NULL;
    const bool found = stat(path, &status) == 0;
    if (!found && errno == ENOENT)
        return ABSENT;
    FILE *const file = found && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file) {
        __fsetlocking(file, FSETLOCKING_BYCALLER); /* Jansson asks for a byte at a time */
        *value = json_loadf(file, 0, NULL);
    }
    const bool read = file && !ferror(file);
    if (!read)
        app_failure_set(failure, STATUS_FAILED, "%s: cannot read: %s", path,
                        found && !S_ISREG(status.st_mode) ? "it is not a regular file" : strerror(errno));
    if (file)
        fclose(file);
    return read ? PRESENT : UNREADABLE;
}

static bool is_list_of_names(const json_t *list, const char *key)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *const item = json_array_get(list, i);
        const char *const name = app_member_text(item, key);
        if (!name || !*name || strchr(name, '/'))
            return false;
    }
    return json_is_array(list);
}

static bool is_index(const json_t *index)
{
    return app_member_integer(index, "schema") > 0 &&
           is_list_of_names(json_object_get(index, "configurations"), "name") &&
           is_list_of_names(json_object_get(index, "steps"), "name") &&
           is_list_of_names(json_object_get(index, "failures"), "configuration");
}

bool app_store_read_index(const char *folder, json_t **index, struct failure *failure)
{
    char *const path = app_path_within(folder, INDEX_FILE);
    const enum finding finding = load(path, index, failure);
    const bool fine = finding == ABSENT ||
                      (finding == PRESENT && app_json_check_schema(*index, STORE_SCHEMA, path, failure) &&
                       (is_index(*index) || FAIL(failure,
                                                 "%s is not a campaign's index: move it away, and "
                                                 "'lattask run' writes a new one",
                                                 path)));
    if (!fine) {
        json_decref(*index);
        *index = NULL;
    }
    free(path);
    return fine;
}

bool app_store_require_index(const char *folder, json_t **index, struct failure *failure)
{
    struct stat status;
    *index = NULL;
    if (stat(folder, &status) != 0)
        return FAIL(failure, "%s: %s", folder, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return FAIL(failure, "%s is a file: give the folder that 'lattask run' has written", folder);
    return app_store_read_index(folder, index, failure) &&
           (*index ||
            FAIL(failure, "%s has no " INDEX_FILE ": it is not the output of 'lattask run'", folder));
}

bool app_store_read_note(const char *path, json_t **note, struct failure *failure)
{
    return load(path, note, failure) != UNREADABLE &&
           app_json_check_schema(*note, STORE_SCHEMA, path, failure);
}

json_t *app_provenance_of(const json_t *result)
{
    return json_object_get(json_object_get(result, "run"), "provenance");
}

bool app_extents_differ(const json_t *a, const json_t *b)
{
    const json_t *const first = json_object_get(a, "lattice"), *const second = json_object_get(b, "lattice");
    return first && second && !json_equal(first, second);
}

bool app_store_read_result(const char *folder, const char *configuration, const char *step, json_t **result,
                           struct failure *failure)
{
    char *const path = app_store_result_path(folder, configuration, step);
    const bool fine = load(path, result, failure) != UNREADABLE &&
                      app_json_check_schema(app_provenance_of(*result), STORE_SCHEMA, path, failure);
    if (!fine || app_member_integer(app_provenance_of(*result), "schema") < 1) {
        json_decref(*result);
        *result = NULL;
    }
    free(path);
    return fine;
}

json_t *app_store_entries(const char *folder)
{
    json_t *const names = json_object();
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *const name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            json_object_set_new(names, name, json_true());
        free(entries[i]);
    }
    free(entries);
    return names;
}

json_t *app_store_inputs(const char *folder, const char *configuration, const json_t *except, size_t most)
{
    char *const own = app_path_within(folder, configuration);
    json_t *const entries = app_store_entries(own), *const inputs = json_object();
    for (void *entry = json_object_iter(entries); entry && json_object_size(inputs) < most;
         entry = json_object_iter_next(entries, entry)) {
        const char *const name = json_object_iter_key(entry);
        if (!is_result_name(name))
            continue;
        char *const step = app_format("%.*s", (int)(strlen(name) - strlen(RESULT_ENDING)), name);
        json_t *result = NULL;
        if (!json_object_get(except, step))
            app_store_read_result(folder, configuration, step, &result, &(struct failure){0});
        json_object_set(inputs, step, json_object_get(app_provenance_of(result), "input"));
        json_decref(result);
        free(step);
    }
    json_decref(entries);
    free(own);
    return inputs;
}

json_t *app_store_any_input(const char *folder, const char *configuration)
{
    json_t *const inputs = app_store_inputs(folder, configuration, NULL, 1);
    json_t *const input = json_incref(json_object_iter_value(json_object_iter(inputs)));
    json_decref(inputs);
    return input;
}

json_t *app_store_indexed_inputs(const char *folder)
{
    json_t *index = NULL, *const by_name = json_object();
    app_store_read_index(folder, &index, &(struct failure){0});
    const json_t *const inputs = json_object_get(index, "configurations");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        json_object_set(by_name, app_member_text(json_array_get(inputs, i), "name"),
                        json_array_get(inputs, i));
    json_decref(index);
    return by_name;
}
