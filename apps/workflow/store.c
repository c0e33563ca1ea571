#include "store.h"

#include "cli/memory.h"
#include "locks.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool app_store_reserves(const char *name)
{
    static const char *const names[] = {INDEX_FILE, HDF5_FILE, ROWS_FILE, PAGE_FILE, LOCK_FILE};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

char *app_store_result_path(const char *folder, const char *configuration, const char *step)
{
    char *const own = app_path_within(folder, configuration), *const path =
                                                                  app_format("%s/%s.json", own, step);
    free(own);
    return path;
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

bool app_store_read_mark(const char *path, json_t **mark, struct failure *failure)
{
    return load(path, mark, failure) != UNREADABLE &&
           app_json_check_schema(*mark, STORE_SCHEMA, path, failure);
}

json_t *app_provenance_of(const json_t *result)
{
    return json_object_get(json_object_get(result, "run"), "provenance");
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
