#include "names.h"

#include "cli/fingerprint.h"
#include "cli/memory.h"
#include "store.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct naming {
    const struct workflow *workflow;
    json_t *file_names; /* how many configurations have each */
    json_t *long_names; /* how many could have each */
    json_t *stored;     /* the output folder's entries */
    json_t *taken;      /* the path that has each name so far */
};

static void count(json_t *counts, const char *name)
{
    json_object_set_new(counts, name, json_integer(app_member_integer(counts, name) + 1));
}

/* The folders above the workflow file have no say, so that a project can move. */
static const char *as_written(const struct workflow *workflow, const char *path)
{
    const size_t folder = (size_t)(app_file_name(workflow->path) - workflow->path);
    return strncmp(path, workflow->path, folder) == 0 ? path + folder : path;
}

/* A new array: the file's name, and then that with one more of its folders each. */
static json_t *possible_names(const struct naming *naming, const char *path)
{
    json_t *const names = json_pack("[s]", app_file_name(path));
    char *const folders = app_format("/%s", as_written(naming->workflow, path));
    char *name = app_format("%s", app_file_name(path));
    *strrchr(folders, '/') = '\0';
    for (char *slash = strrchr(folders, '/'); slash; *slash = '\0', slash = strrchr(folders, '/')) {
        if (!slash[1] || strcmp(slash + 1, ".") == 0)
            continue;
        char *const shorter = name;
        name = app_format("%s_%s", strcmp(slash + 1, "..") == 0 ? "up" : slash + 1, shorter);
        free(shorter);
        json_t *const text = app_json_text(name);
        if (json_string_length(text) <= NAME_MAX &&
            !json_object_get(naming->file_names, json_string_value(text)))
            json_array_append(names, text);
        json_decref(text);
    }
    free(name);
    free(folders);
    return names;
}

static bool is_shared(const struct naming *naming, const char *name)
{
    return app_member_integer(naming->file_names, name) + app_member_integer(naming->long_names, name) > 1;
}

static bool has_results_of(const struct naming *naming, const char *name, const char *path)
{
    json_t *const inputs = app_store_inputs(naming->workflow->destinations.folder, name, NULL, 1);
    const bool found = app_file_matches(path, json_object_iter_value(json_object_iter(inputs)), NULL);
    json_decref(inputs);
    return found;
}

/* NULL where the output folder does not know the configuration. */
static json_t *stored_name(const struct naming *naming, const json_t *names, const char *path)
{
    for (size_t i = json_array_size(names); i > 0; i--) {
        const char *const name = json_string_value(json_array_get(names, i - 1));
        if (json_object_get(naming->stored, name) && !json_object_get(naming->taken, name) &&
            (!is_shared(naming, name) || has_results_of(naming, name, path)))
            return json_array_get(names, i - 1);
    }
    return NULL;
}

/* The shortest that no other could have. Among streams all have their folders, for the names to sort. */
static json_t *fresh_name(const struct naming *naming, const json_t *names)
{
    const size_t last = json_array_size(names) - 1;
    const bool has_streams =
        json_object_size(naming->file_names) < json_array_size(naming->workflow->configurations);
    size_t i = has_streams && last > 0;
    while (i < last && is_shared(naming, json_string_value(json_array_get(names, i))))
        i++;
    return json_array_get(names, i);
}

bool app_name_configurations(struct workflow *workflow, struct document *document, int line)
{
    const char *const folder = workflow->destinations.folder;
    const size_t total = json_array_size(workflow->configurations);
    const struct naming naming = {workflow, json_object(), json_object(),
                                  folder ? app_store_entries(folder) : NULL, json_object()};
    json_t *const possible = json_array();
    for (size_t i = 0; i < total; i++)
        count(naming.file_names, app_file_name(app_workflow_subject(workflow, i).path));
    for (size_t i = 0; i < total; i++) {
        json_t *const names = possible_names(&naming, app_workflow_subject(workflow, i).path);
        for (size_t k = 1; k < json_array_size(names); k++)
            count(naming.long_names, json_string_value(json_array_get(names, k)));
        json_array_append_new(possible, names);
    }
    bool fine = true;
    for (size_t i = 0; fine && i < total; i++) {
        const char *const path = app_workflow_subject(workflow, i).path;
        json_t *const stored = stored_name(&naming, json_array_get(possible, i), path);
        json_t *const name = stored ? stored : fresh_name(&naming, json_array_get(possible, i));
        const char *const other = app_member_text(naming.taken, json_string_value(name));
        fine =
            !other || REFUSE(document, line, "%s and %s would both have their results under '%s': rename one",
                             other, path, json_string_value(name));
        json_object_set(naming.taken, json_string_value(name), json_array_get(workflow->configurations, i));
        json_array_append(workflow->names, name);
    }
    json_decref(possible);
    json_decref(naming.taken);
    json_decref(naming.stored);
    json_decref(naming.long_names);
    json_decref(naming.file_names);
    return fine;
}
