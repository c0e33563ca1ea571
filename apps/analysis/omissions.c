#include "omissions.h"

#include "workflow/store/store.h"

#include <stdint.h>

/* A new object, whose keys are the names in one of the index's lists. */
static json_t *names_in(const json_t *index, const char *key)
{
    const json_t *const list = json_object_get(index, key);
    json_t *const names = json_object();
    for (size_t i = 0; i < json_array_size(list); i++)
        json_object_set_new(names, app_member_text(json_array_get(list, i), "name"), json_true());
    return names;
}

/* The folder itself is asked, since jobs on other workflows replace each other's index. */
json_t *app_omissions_find(const char *folder, const json_t *index)
{
    json_t *const entries = app_store_entries(folder), *const listed = names_in(index, "configurations");
    json_t *const known_steps = names_in(index, "steps"), *const configurations = json_array(),
                  *const steps = json_array();
    const char *name = NULL, *step = NULL;
    const json_t *unused = NULL;
    json_object_foreach (entries, name, unused) {
        const bool is_listed = json_object_get(listed, name) != NULL;
        json_t *const found =
            app_store_inputs(folder, name, is_listed ? known_steps : NULL, is_listed ? SIZE_MAX : 1);
        if (is_listed) {
            json_object_foreach (found, step, unused)
                json_array_append_new(steps, json_string(step));
            json_object_update(known_steps, found);
        } else if (json_object_size(found) > 0) {
            json_array_append_new(configurations, json_string(name));
        }
        json_decref(found);
    }
    json_decref(known_steps);
    json_decref(listed);
    json_decref(entries);
    return json_pack("{s:o, s:o, s:[], s:[]}", "configurations", configurations, "steps", steps, "outdated",
                     "unchecked");
}

void app_omissions_add(json_t *omissions, const struct table *table)
{
    json_array_extend(json_object_get(omissions, "outdated"), table->outdated);
    json_array_extend(json_object_get(omissions, "unchecked"), table->unchecked);
}

json_t *app_omissions_warn(const json_t *omissions, const char *folder, struct progress *progress)
{
    static const struct {
        const char *key, *verb, *noun, *cause;
    } kinds[] = {
        {"configurations", "leave out", "configuration",
         "with results here that the last workflow lacks; a workflow that lists all exports all, and redoes "
         "nothing"},
        {"steps", "leave out", "step",
         "with results here that the last workflow lacks; a workflow that has all exports all, and redoes "
         "nothing"},
        {"outdated", "leave out", "result", "of other parameters, or of a file with other content"},
        {"unchecked", "include", "result",
         "whose configuration has been touched or copied, and not read since"},
    };
    json_t *const warnings = json_array();
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const json_t *const list = json_object_get(omissions, kinds[i].key);
        const size_t count = json_array_size(list);
        if (count == 0)
            continue;
        json_t *const warning = json_sprintf("the exports and the report %s %zu %s%s ('%s'%s) %s",
                                             kinds[i].verb, count, kinds[i].noun, count == 1 ? "" : "s",
                                             app_text_at(list, 0), count == 1 ? "" : ", ...", kinds[i].cause);
        app_progress_warn(progress, folder, "%s", json_string_value(warning));
        json_array_append_new(warnings, warning);
    }
    return warnings;
}
