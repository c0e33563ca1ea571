#include "clashes.h"
#include "cli/memory.h"
#include "configurations.h"
#include "step.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The keys of `inputs` are files' identities, and those of `outputs` paths. */
struct census {
    const struct workflow *workflow;
    struct document *document;
    struct progress *progress;
    json_t *inputs, *outputs;
};

enum { IDENTITY_SIZE = 48 };

static bool identify(const char *path, char identity[IDENTITY_SIZE])
{
    struct stat status;
    return stat(path, &status) == 0 && snprintf(identity, IDENTITY_SIZE, "%ju:%ju", (uintmax_t)status.st_dev,
                                                (uintmax_t)status.st_ino) > 0;
}

static bool is_input(const struct census *census, const char *path, const char *plain)
{
    char identity[IDENTITY_SIZE];
    bool found = identify(path, identity) && json_object_get(census->inputs, identity);
    const json_t *const patterns = census->workflow->patterns;
    for (size_t i = 0; !found && i < json_array_size(patterns); i++)
        found =
            fnmatch(json_string_value(json_array_get(patterns, i)), plain, FNM_PATHNAME | FNM_PERIOD) == 0;
    return found;
}

static bool claim_output(struct census *census, const struct step *step, const struct option_spec *option,
                         const char *path, const char *plain)
{
    const int line = app_step_line_of(step, option->name);
    const char *const owner = app_member_text(census->outputs, plain);
    if (owner && strcmp(owner, step->name) != 0)
        return REFUSE(census->document, line, "%s: the step '%s' writes %s too", option->name, owner, path);
    if (owner && option->output == OUTPUT_FILE)
        return REFUSE(census->document, line,
                      "%s: several configurations would write %s; put $configuration in its name",
                      option->name, path);
    if (option->output == OUTPUT_FILE && is_input(census, path, plain))
        return REFUSE(census->document, line,
                      "%s: %s would be among the configurations, or is this file; write it elsewhere",
                      option->name, path);
    json_object_set_new_nocheck(census->outputs, plain, json_string(step->name));
    return true;
}

static bool claim_outputs(struct census *census, const struct step *step, const struct option_spec *option)
{
    const json_t *const configurations = census->workflow->configurations;
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(configurations); i++) {
        char *const path = app_step_text(census->workflow, step, option,
                                         json_string_value(json_array_get(configurations, i)));
        char *const plain = path ? app_plain_path(path) : NULL;
        fine = !path || claim_output(census, step, option, path, plain);
        free(plain);
        free(path);
    }
    return fine;
}

/* The same noise on several configurations would not average out. */
static bool check_seeds(const struct census *census, const struct step *step,
                        const struct option_spec *option)
{
    const json_t *const configurations = census->workflow->configurations;
    const char *const given = app_step_given(step, option);
    const int line = app_step_line_of(step, option->name);
    if (!given || !strchr(given, '$')) {
        char *const place = app_format("%s:%d", census->workflow->path, line);
        if (json_array_size(configurations) > 1 &&
            json_object_get(json_object_get(step->recipe, "parameters"), option->name))
            app_progress_warn(census->progress, place,
                              "every configuration gets the same noise; `seed: $number` gives each its own");
        free(place);
        return true;
    }
    json_t *const seen = json_object();
    bool fine = true;
    for (size_t i = 0; fine && i < json_array_size(configurations); i++) {
        json_t *const path = json_array_get(configurations, i);
        char *const text = app_step_text(census->workflow, step, option, json_string_value(path));
        const char *const seed = text ? text + strspn(text, "0") : NULL, *const other =
                                                                             seed
                                                                                 ? app_member_text(seen, seed)
                                                                                 : NULL;
        fine = !other ||
               REFUSE(census->document, line, "%s: %s and %s would both get %s; run them as two workflows",
                      option->name, other, json_string_value(path), text);
        json_object_set(seen, seed, path);
        free(text);
    }
    json_decref(seen);
    return fine;
}

bool app_check_clashes(const struct workflow *workflow, struct document *document, struct progress *progress)
{
    struct census census = {workflow, document, progress, json_object(), json_object()};
    char identity[IDENTITY_SIZE];
    if (identify(workflow->path, identity))
        json_object_set_new(census.inputs, identity, json_true());
    for (size_t i = 0; i < json_array_size(workflow->configurations); i++)
        if (identify(json_string_value(json_array_get(workflow->configurations, i)), identity))
            json_object_set_new(census.inputs, identity, json_true());
    bool fine = true;
    for (const struct step *step = workflow->steps; step < workflow->steps + workflow->step_count; step++)
        for (const struct option_group *const *group = step->command->groups; *group; group++)
            for (const struct option_spec *option = (*group)->options; fine && option->name; option++)
                fine = (option->output == NO_OUTPUT || claim_outputs(&census, step, option)) &&
                       (!option->may_vary || check_seeds(&census, step, option));
    json_decref(census.inputs);
    json_decref(census.outputs);
    return fine;
}
