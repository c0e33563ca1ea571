#include "configurations.h"

#include "memory.h"
#include "step.h"
#include "store.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* For free(). The first `literal` bytes stand for themselves. */
static char *as_pattern(const char *path, size_t literal)
{
    char *const pattern = lt_new(2 * strlen(path) + 1, 1), *end = pattern;
    for (size_t i = 0; path[i]; i++) {
        if (i < literal && strchr("*?[]\\", path[i]))
            *end++ = '\\';
        *end++ = path[i];
    }
    return pattern;
}

static bool add_file(struct workflow *workflow, struct document *document, int line, const char *path,
                     json_t *names)
{
    const char *const name = lt_file_name(path), *const other = lt_report_text(names, name);
    const size_t count = json_array_size(workflow->configurations) + 1;
    if (other)
        return REFUSE(document, line,
                      "two configurations have the file name '%s', which names their results: %s and %s",
                      name, other, path);
    if (lt_store_reserves(name))
        return REFUSE(document, line, "%s: the output folder needs that file name for itself", path);
    if (count > MAX_CONFIGURATIONS || count * (size_t)workflow->step_count > MAX_RESULTS)
        return REFUSE(document, line, "a workflow has at most %d configurations, and %d results in all",
                      MAX_CONFIGURATIONS, MAX_RESULTS);
    json_t *const text = json_string_nocheck(path);
    json_array_append_new(workflow->configurations, text);
    return json_object_set(names, name, text) == 0 ||
           REFUSE(document, line, "%s: a configuration's file name must be UTF-8", path);
}

static int by_numbers(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* A file's own name is no pattern, whatever it holds. */
static bool add_matches(struct workflow *workflow, struct document *document, int line, const char *given,
                        json_t *names)
{
    char *const path = lt_workflow_resolve(workflow, given);
    const size_t tail = strlen(given) - (given[0] == '~'), length = strlen(path);
    struct stat status;
    const bool exists = lstat(path, &status) == 0;
    char *const pattern = as_pattern(path, exists ? length : length - tail);
    if (!exists)
        json_array_append_new(workflow->patterns, json_string_nocheck(pattern));

    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT | GLOB_MARK, NULL, &found) == 0)
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_numbers);
    bool fine = true, any = false;
    for (size_t i = 0; fine && i < found.gl_pathc; i++) {
        if (*lt_file_name(found.gl_pathv[i]) != '\0') { /* no folder */
            fine = add_file(workflow, document, line, found.gl_pathv[i], names);
            any = true;
        }
    }
    if (!any && found.gl_pathc > 0)
        fine = REFUSE(document, line, "'%s' matches only folders; for the files in them, add /*", path);
    else if (!any)
        fine = REFUSE(document, line, "'%s' matches no file (paths are relative to the workflow file)", path);
    globfree(&found);
    free(pattern);
    free(path);
    return fine;
}

bool lt_find_configurations(struct workflow *workflow, struct document *document, const struct member *member)
{
    const size_t count = lt_item_count(member->value);
    json_t *const names = json_object();
    bool fine = count > 0 || REFUSE(document, member->line, "the list of configurations is empty");
    for (size_t i = 0; fine && i < count; i++) {
        const yaml_node_t *const item = lt_document_item(document, member->value, i);
        const char *const given = lt_document_text(document, item, "a configuration's path or pattern");
        fine = given && add_matches(workflow, document, lt_line_of(item), given, names);
    }
    json_decref(names);
    return fine;
}

/* The keys of `inputs` are files' identities, and those of `outputs` paths. */
struct census {
    const struct workflow *workflow;
    struct document *document;
    json_t *inputs, *outputs;
};

enum { IDENTITY_SIZE = 48 };

static bool identify(const char *path, char identity[IDENTITY_SIZE])
{
    struct stat status;
    return stat(path, &status) == 0 && snprintf(identity, IDENTITY_SIZE, "%ju:%ju", (uintmax_t)status.st_dev,
                                                (uintmax_t)status.st_ino) > 0;
}

static bool is_input(const struct census *census, const char *path)
{
    char identity[IDENTITY_SIZE];
    bool found = identify(path, identity) && json_object_get(census->inputs, identity);
    const json_t *const patterns = census->workflow->patterns;
    for (size_t i = 0; !found && i < json_array_size(patterns); i++)
        found = fnmatch(json_string_value(json_array_get(patterns, i)), path, FNM_PATHNAME | FNM_PERIOD) == 0;
    return found;
}

static bool claim_output(struct census *census, const struct step *step, const struct option_spec *option,
                         const char *path)
{
    const int line = lt_step_line_of(step, option->name);
    const char *const owner = lt_report_text(census->outputs, path);
    if (owner && strcmp(owner, step->name) != 0)
        return REFUSE(census->document, line, "%s: the step '%s' writes %s too", option->name, owner, path);
    if (owner && option->output == OUTPUT_FILE)
        return REFUSE(census->document, line,
                      "%s: several configurations would write %s; put $configuration in its name",
                      option->name, path);
    if (option->output == OUTPUT_FILE && is_input(census, path))
        return REFUSE(census->document, line, "%s: %s would be among the configurations; write it elsewhere",
                      option->name, path);
    json_object_set_new_nocheck(census->outputs, path, json_string(step->name));
    return true;
}

static bool claim_outputs(struct census *census, const struct step *step, const struct option_spec *option)
{
    const json_t *const configurations = census->workflow->configurations;
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(configurations); i++) {
        char *const path = lt_step_text(census->workflow, step, option,
                                        json_string_value(json_array_get(configurations, i)));
        fine = !path || claim_output(census, step, option, path);
        free(path);
    }
    return fine;
}

bool lt_check_outputs(const struct workflow *workflow, struct document *document)
{
    struct census census = {workflow, document, json_object(), json_object()};
    char identity[IDENTITY_SIZE];
    for (size_t i = 0; i < json_array_size(workflow->configurations); i++)
        if (identify(json_string_value(json_array_get(workflow->configurations, i)), identity))
            json_object_set_new(census.inputs, identity, json_true());
    bool fine = true;
    for (const struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++)
        for (const struct option_group *const *group = step->command->groups; *group; group++)
            for (const struct option_spec *option = (*group)->options; fine && option->name; option++)
                fine = option->output == NO_OUTPUT || claim_outputs(&census, step, option);
    json_decref(census.inputs);
    json_decref(census.outputs);
    return fine;
}
