#include "clashes.h"
#include "cli/memory.h"
#include "configurations.h"
#include "gauge/history.h"
#include "step.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The keys of `inputs` are files' identities, those of `outputs` paths, and those of `stems` the outputs that
 * have snapshots beside them, with the numbers of their steps. */
struct census {
    const struct workflow *workflow;
    struct document *document;
    struct progress *progress;
    json_t *inputs, *outputs, *stems;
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
    if (app_step_given(step, app_output_every_option))
        json_object_set_new_nocheck(census->stems, plain, json_integer(step - census->workflow->steps));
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

/* Whether no step's snapshots may take this path, which is `what`. */
static bool check_no_snapshot(const struct census *census, const char *plain, const char *what)
{
    const char *const infix = strrchr(plain, '.');
    if (!infix || strncmp(infix, SNAPSHOT_INFIX, strlen(SNAPSHOT_INFIX)) != 0)
        return true;
    const char *const number = infix + strlen(SNAPSHOT_INFIX);
    char *const stem = app_format("%.*s", (int)(infix - plain), plain);
    const json_t *const owner = json_object_get(census->stems, stem);
    free(stem);
    if (!owner || !*number || number[strspn(number, "0123456789")])
        return true;
    const struct step *const step = &census->workflow->steps[json_integer_value(owner)];
    return REFUSE(census->document, app_step_line_of(step, app_output_every_option->name),
                  "%s: it may write %s, which is %s", app_output_every_option->name, plain, what);
}

static bool check_snapshots(const struct census *census)
{
    const json_t *const configurations = census->workflow->configurations;
    bool fine = true;
    for (size_t i = 0; fine && json_object_size(census->stems) > 0 && i < json_array_size(configurations);
         i++) {
        char *const plain = app_plain_path(json_string_value(json_array_get(configurations, i)));
        fine = check_no_snapshot(census, plain, "among the configurations");
        free(plain);
    }
    const char *output = NULL;
    const json_t *owner = NULL;
    json_object_foreach (census->outputs, output, owner)
        fine = fine && check_no_snapshot(census, output, "an output too");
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
        char key[PHRASE_SIZE];
        char *const place = app_format("%s:%d", census->workflow->path, line);
        if (json_array_size(configurations) > 1 &&
            json_object_get(json_object_get(step->recipe, "parameters"), app_option_key(option, key)))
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
    struct census census = {workflow, document, progress, json_object(), json_object(), json_object()};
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
    fine = fine && check_snapshots(&census);
    json_decref(census.stems);
    json_decref(census.inputs);
    json_decref(census.outputs);
    return fine;
}
