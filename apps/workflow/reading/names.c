#include "names.h"

#include "base/fingerprint.h"
#include "base/memory.h"
#include "workflow/store/store.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct naming {
    const struct workflow *workflow;
    json_t *file_names; /* how many configurations have each */
    json_t *long_names; /* how many could have each */
    json_t *stored;     /* the output folder's entries */
    json_t *indexed;    /* the last run's inputs, by name */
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

static bool has_streams(const struct naming *naming)
{
    return json_object_size(naming->file_names) < json_array_size(naming->workflow->configurations);
}

/* Whether the results under a name are of this configuration. What that finds out of its file is kept. */
static bool has_results_of(const struct naming *naming, const char *name, const char *path, bool may_read)
{
    json_t *const known = naming->workflow->fingerprints;
    if (!json_object_get(known, path))
        json_object_set_new_nocheck(known, path, app_fingerprint_begin(path, name, &(struct failure){0}));
    json_t *const own = json_object_get(known, path);
    json_t *const stored = app_store_any_input(naming->workflow->destinations.folder, name);
    app_fingerprint_recall(own, stored);
    app_fingerprint_recall(own, json_object_get(naming->indexed, name));
    if (may_read && app_same_size(own, stored))
        app_fingerprint_complete(own, path, NULL, &(struct failure){0});
    const bool found = stored ? app_same_content(own, stored) : !is_shared(naming, name);
    json_decref(stored);
    return found;
}

/* NULL where the output folder does not know the configuration. Among streams a bare file name may be that of
 * another stream's file, even if that is no longer listed. */
static json_t *stored_name(const struct naming *naming, const json_t *names, const char *path, bool may_read)
{
    for (size_t i = json_array_size(names); i > 0; i--) {
        const char *const name = app_text_at(names, i - 1);
        const bool is_in_doubt = is_shared(naming, name) || (i == 1 && has_streams(naming));
        if (json_object_get(naming->stored, name) && !json_object_get(naming->taken, name) &&
            (!is_in_doubt || has_results_of(naming, name, path, may_read)))
            return json_array_get(names, i - 1);
    }
    return NULL;
}

/* The shortest that no other could have. Among streams all have their folders, for the names to sort. */
static json_t *fresh_name(const struct naming *naming, const json_t *names)
{
    const size_t last = json_array_size(names) - 1;
    size_t i = has_streams(naming) && last > 0;
    while (i < last && is_shared(naming, app_text_at(names, i)))
        i++;
    return json_array_get(names, i);
}

bool app_name_configurations(struct workflow *workflow, struct document *document, int line)
{
    const char *const folder = workflow->destinations.folder;
    const size_t total = json_array_size(workflow->configurations);
    const struct naming naming = {workflow,
                                  json_object(),
                                  json_object(),
                                  folder ? app_store_entries(folder) : NULL,
                                  folder ? app_store_indexed_inputs(folder) : NULL,
                                  json_object()};
    json_t *const possible = json_array();
    for (size_t i = 0; i < total; i++)
        count(naming.file_names, app_file_name(app_workflow_subject(workflow, i).path));
    for (size_t i = 0; i < total; i++) {
        json_t *const names = possible_names(&naming, app_workflow_subject(workflow, i).path);
        for (size_t k = 1; k < json_array_size(names); k++)
            count(naming.long_names, app_text_at(names, k));
        json_array_append_new(possible, names);
    }
    /* First those that are known without reading, so that no other file is read to see if it is theirs. */
    for (size_t i = 0; i < total; i++) {
        json_t *const path = json_array_get(workflow->configurations, i);
        json_t *const name =
            stored_name(&naming, json_array_get(possible, i), json_string_value(path), false);
        json_object_set(naming.taken, json_string_value(name), path);
        json_array_append(workflow->names, name ? name : json_null());
    }
    bool fine = true;
    for (size_t i = 0; fine && i < total; i++) {
        const struct subject subject = app_workflow_subject(workflow, i);
        if (subject.name)
            continue;
        json_t *const stored = stored_name(&naming, json_array_get(possible, i), subject.path, true);
        json_t *const name = stored ? stored : fresh_name(&naming, json_array_get(possible, i));
        const char *const other = app_member_text(naming.taken, json_string_value(name));
        fine =
            !other || REFUSE(document, line, "%s and %s would both have their results under '%s': rename one",
                             other, subject.path, json_string_value(name));
        json_object_set(naming.taken, json_string_value(name), json_array_get(workflow->configurations, i));
        json_array_set(workflow->names, i, name);
    }
    json_decref(possible);
    json_decref(naming.taken);
    json_decref(naming.indexed);
    json_decref(naming.stored);
    json_decref(naming.long_names);
    json_decref(naming.file_names);
    return fine;
}
