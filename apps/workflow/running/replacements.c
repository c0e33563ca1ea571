#include "replacements.h"

#include "base/memory.h"

#include <stdlib.h>

static void add_counts(json_t *sums, const json_t *more)
{
    static const char *const counts[] = {"files", "kept_solves", "new_solves", NULL};
    for (const char *const *count = counts; *count; count++)
        if (json_object_get(more, *count))
            json_object_set_new(
                sums, *count,
                json_integer(app_member_integer(sums, *count) + app_member_integer(more, *count)));
}

/* Adds a note to the one of `groups` that has its changes. A new one is `start`, which this takes. */
static json_t *add_to_group(json_t *groups, const json_t *note, json_t *start)
{
    char *const key = json_dumps(json_object_get(note, "changes"), 0);
    if (!json_object_get(groups, key))
        json_object_set(groups, key, start);
    json_t *const group = json_object_get(groups, key);
    add_counts(group, note);
    json_decref(start);
    free(key);
    return group;
}

static void add_note(json_t *by_step, const json_t *note, const char *configuration)
{
    const char *const step = app_member_text(note, "step");
    if (!json_object_get(by_step, step))
        json_object_set_new(by_step, step, json_object());
    json_t *const group = add_to_group(json_object_get(by_step, step), note,
                                       json_pack("{s:s, s:O, s:[]}", "step", step, "changes",
                                                 json_object_get(note, "changes"), "configurations"));
    json_array_append_new(json_object_get(group, "configurations"), json_string(configuration));
}

/* In the order of the steps, and not in that in which they have happened to end. */
void app_report_replacements(const struct campaign *campaign, json_t *report)
{
    json_t *const by_step = json_object(), *const list = json_array(), *group = NULL;
    for (const struct configuration *each = campaign->configurations;
         each < campaign->configurations + campaign->count; each++)
        for (size_t i = 0; i < json_array_size(each->replaced); i++)
            add_note(by_step, json_array_get(each->replaced, i), each->name);
    const char *key = NULL;
    for (int i = 0; i < campaign->workflow.step_count; i++) {
        json_t *const groups = json_object_get(by_step, campaign->workflow.steps[i].name);
        json_object_foreach (groups, key, group)
            json_array_append(list, group);
    }
    if (json_array_size(list) > 0)
        json_object_set(report, "replaced", list);
    json_decref(list);
    json_decref(by_step);
}

/* A new string. */
static json_t *describe_group(const json_t *group)
{
    enum { MOST_NAMED = 3 };
    const json_t *const steps = json_object_get(group, "steps"), *const changes =
                                                                     json_object_get(group, "changes");
    const long long count = app_member_integer(group, "results"),
                    kept = app_member_integer(group, "kept_solves");
    char *text = NULL;
    size_t size = 0;
    FILE *const file = app_allocated(open_memstream(&text, &size));
    fprintf(file, "%lld result%s of", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < json_array_size(steps) && i < MOST_NAMED; i++)
        fprintf(file, "%s '%s'", i > 0 ? "," : "", app_text_at(steps, i));
    if (json_array_size(steps) > MOST_NAMED)
        fprintf(file, " and %zu more", json_array_size(steps) - MOST_NAMED);
    for (size_t i = 0; i < json_array_size(changes); i++)
        fprintf(file, "%s %s", i == 0 ? ", since" : ";", app_text_at(changes, i));
    if (kept > 0)
        fprintf(file, ". Solves kept: %lld, new: %lld", kept, app_member_integer(group, "new_solves"));
    fclose(file);
    json_t *const described = json_string(text);
    free(text);
    return described;
}

json_t *app_describe_replacements(const json_t *replaced)
{
    json_t *const groups = json_object(), *const texts = json_array(), *group = NULL;
    for (size_t i = 0; i < json_array_size(replaced); i++) {
        const json_t *const entry = json_array_get(replaced, i);
        const size_t results = json_array_size(json_object_get(entry, "configurations"));
        group = add_to_group(groups, entry,
                             json_pack("{s:O, s:[]}", "changes", json_object_get(entry, "changes"), "steps"));
        json_array_append(json_object_get(group, "steps"), json_object_get(entry, "step"));
        json_object_set_new(group, "results",
                            json_integer(app_member_integer(group, "results") + (json_int_t)results));
    }
    const char *key = NULL;
    json_object_foreach (groups, key, group)
        json_array_append_new(texts, describe_group(group));
    json_decref(groups);
    return texts;
}
