#include "recipe.h"

#include "handover.h"
#include "step.h"

#include <stdlib.h>
#include <string.h>

static json_t *number_of(const struct setting *setting, int i)
{
    return setting->option->type == OPTION_REAL ? json_real(setting->reals[i])
                                                : json_integer(setting->integers[i]);
}

static json_t *list_of(const struct setting *setting, int first, int count)
{
    json_t *const list = json_array();
    for (int i = first; i < first + count; i++)
        json_array_append_new(list, number_of(setting, i));
    return list;
}

static json_t *value_of(const struct setting *setting)
{
    const struct option_spec *const option = setting->option;
    if (option->type == OPTION_FLAG)
        return json_boolean(setting->given != app_flag_default(option));
    if (!setting->text)
        return json_null();
    if (option->type == OPTION_CHOICE || option->type == OPTION_TEXT)
        return app_json_text(setting->text);
    if (!option->separator)
        return number_of(setting, 0);
    if (option->tuple == 0)
        return list_of(setting, 0, setting->count);
    json_t *const tuples = json_array();
    for (int first = 0; first < setting->count; first += option->tuple)
        json_array_append_new(tuples, list_of(setting, first, option->tuple));
    return tuples;
}

/* Paths and placeholders stay as they are written, so that a project can move. */
static json_t *parameter_of(const struct step *step, const struct setting *setting)
{
    const char *const given = app_step_given(step, setting->option);
    const bool as_written = given && (app_option_is_path(setting->option) || strchr(given, '$'));
    return as_written ? json_string(given) : value_of(setting);
}

static json_t *product_recipe_of(const struct workflow *workflow, int step)
{
    return step != NO_STEP ? workflow->steps[step].product_recipe : NULL;
}

/* Takes the parameters. */
static json_t *make_recipe(const struct workflow *workflow, const struct step *step, json_t *parameters)
{
    const struct own_kind *const own = app_own_kind_of(step->command);
    json_t *const recipe = json_pack("{s:s, s:s*, s:o, s:O*}", "command", step->command->name, CODE_KEY,
                                     own ? own->version : NULL, "parameters", parameters, "from",
                                     product_recipe_of(workflow, step->from));
    for (enum ware ware = 0; ware < WARE_COUNT; ware++)
        if (app_handover_is_in_recipe(step, ware))
            json_object_set(recipe, app_wares[ware].key, product_recipe_of(workflow, step->givers[ware]));
    return recipe;
}

void app_make_recipes(const struct workflow *workflow, struct step *step, struct job *job)
{
    const struct setting *const first = job->settings.entries, *const end = first + job->settings.count;
    json_t *const parameters = json_object();
    for (const struct setting *setting = first; setting < end; setting++)
        if (!setting->option->spares_result && (setting->given || !setting->option->is_addition) &&
            app_option_applies(&job->settings, setting->option))
            app_parameter_set(parameters, setting->option, parameter_of(step, setting));
    if (step->command->step->complete_recipe)
        step->command->step->complete_recipe(job, parameters);

    json_t *const of_product = json_copy(parameters);
    for (const struct setting *setting = first; setting < end; setting++)
        if (setting->option->spares_field)
            app_parameter_set(of_product, setting->option, NULL);
    step->recipe = make_recipe(workflow, step, parameters);
    step->product_recipe = make_recipe(workflow, step, of_product);
}

const struct command *app_recipe_command(const json_t *recipe)
{
    const char *const name = app_member_text(recipe, "command");
    return name && !json_object_get(recipe, CODE_KEY) ? app_command_named(name) : NULL;
}

static bool is_default(const struct command *command, const char *key, const json_t *value)
{
    struct settings settings = {0};
    if (command)
        app_command_add_settings(command, &settings);
    char own[PHRASE_SIZE];
    int i = 0;
    while (i < settings.count && strcmp(app_option_key(settings.entries[i].option, own), key) != 0)
        i++;
    json_t *const fallback = i < settings.count ? value_of(&settings.entries[i]) : NULL;
    const bool equal = json_equal(fallback, value);
    json_decref(fallback);
    return equal;
}

static void add_change(json_t *changes, const char *place, const char *key, const json_t *was,
                       const json_t *is)
{
    const size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    char *const before = json_dumps(was ? was : json_null(), flags);
    char *const after = json_dumps(is ? is : json_null(), flags);
    json_array_append_new(changes, json_sprintf("%s%s goes from %s to %s", place, key, before, after));
    free(after);
    free(before);
}

static void compare_parameters(json_t *changes, const char *place, const struct command *command,
                               json_t *stored, json_t *wanted)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (wanted, key, value) {
        const json_t *const was = json_object_get(stored, key);
        if (was ? !json_equal(was, value) : !is_default(command, key, value))
            add_change(changes, place, key, was, value);
    }
    json_object_foreach (stored, key, value)
        if (!json_object_get(wanted, key))
            add_change(changes, place, key, value, NULL);
}

/* False where they differ in their commands, and so in all that follows. */
static bool compare_commands(json_t *changes, const char *place, const json_t *stored, const json_t *wanted)
{
    const json_t *const was = json_object_get(stored, "command");
    const json_t *const is = json_object_get(wanted, "command");
    json_t *const parameters = json_object_get(stored, "parameters");
    if (!json_is_string(is) || !json_equal(was, is) || !json_is_object(parameters)) {
        add_change(changes, place, "command", was, is);
        return false;
    }
    const json_t *const old_code = json_object_get(stored, CODE_KEY), *const new_code =
                                                                          json_object_get(wanted, CODE_KEY);
    if ((old_code || new_code) && !json_equal(old_code, new_code))
        add_change(changes, place, CODE_KEY, old_code, new_code);
    compare_parameters(changes, place, app_recipe_command(wanted), parameters,
                       json_object_get(wanted, "parameters"));
    return true;
}

/* They work on the step's own field, so their `from` needs no comparing. */
// NOLINTNEXTLINE(misc-no-recursion): a giver takes only earlier wares
static void compare_givers(json_t *changes, const json_t *stored, const json_t *wanted)
{
    for (const struct ware_words *ware = app_wares; ware < app_wares + WARE_COUNT; ware++) {
        const json_t *const was = json_object_get(stored, ware->key), *const is =
                                                                          json_object_get(wanted, ware->key);
        if ((was || is) && compare_commands(changes, ware->of_part, was, is))
            compare_givers(changes, was, is);
    }
}

json_t *app_recipe_changes(const json_t *stored, const json_t *wanted)
{
    json_t *const changes = json_array();
    for (const char *place = ""; (stored || wanted) && compare_commands(changes, place, stored, wanted);
         place = "the field's ") {
        compare_givers(changes, stored, wanted);
        stored = json_object_get(stored, "from");
        wanted = json_object_get(wanted, "from");
    }
    return changes;
}

bool app_recipe_answers(const json_t *stored, const json_t *wanted)
{
    json_t *const changes = app_recipe_changes(stored, wanted);
    const bool answers = json_array_size(changes) == 0;
    json_decref(changes);
    return answers;
}

bool app_recipe_has_parts_of(const json_t *stored, const struct step *step)
{
    const json_t *const now = json_object_get(step->recipe, "parameters");
    json_t *const changed = json_deep_copy(stored);
    char key[PHRASE_SIZE];
    for (const struct option_group *const *group = step->command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (option->selects_parts)
                app_parameter_set(json_object_get(changed, "parameters"), option,
                                  json_deep_copy(json_object_get(now, app_option_key(option, key))));
    const bool answers = app_recipe_answers(changed, step->recipe);
    json_decref(changed);
    return answers;
}

bool app_recipe_has_outputs_of(const json_t *stored, const struct step *step)
{
    const json_t *const was = json_object_get(stored, "parameters");
    const json_t *const now = json_object_get(step->recipe, "parameters");
    char key[PHRASE_SIZE];
    for (const struct option_group *const *group = step->command->groups; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (option->output != NO_OUTPUT && !json_equal(json_object_get(was, app_option_key(option, key)),
                                                           json_object_get(now, app_option_key(option, key))))
                return false;
    return true;
}
