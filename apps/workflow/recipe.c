#include "recipe.h"

#include "step.h"

#include <string.h>

static json_t *number_of(const struct setting *setting, int i)
{
    return setting->option->type == OPTION_REAL ? json_real(setting->reals[i])
                                                : json_integer(setting->integers[i]);
}

static json_t *value_of(const struct setting *setting)
{
    const struct option_spec *const option = setting->option;
    if (option->type == OPTION_FLAG)
        return json_boolean(setting->given);
    if (!setting->text)
        return json_null();
    if (option->type == OPTION_CHOICE || option->type == OPTION_TEXT)
        return app_json_text(setting->text);
    if (!option->separator)
        return number_of(setting, 0);
    json_t *const list = json_array();
    for (int i = 0; i < setting->count; i++)
        json_array_append_new(list, number_of(setting, i));
    return list;
}

/* Paths and placeholders stay as they are written, so that a project can move. */
static json_t *parameter_of(const struct step *step, const struct setting *setting)
{
    const char *const given = app_step_given(step, setting->option);
    const bool as_written = given && (setting->option->output != NO_OUTPUT || strchr(given, '$'));
    return as_written ? json_string(given) : value_of(setting);
}

static json_t *make_recipe(const struct workflow *workflow, const struct step *step,
                           const struct settings *settings, bool of_field)
{
    json_t *const parameters = json_object();
    for (const struct setting *setting = settings->entries; setting < settings->entries + settings->count;
         setting++)
        if (app_option_applies(settings, setting->option) && !(of_field && setting->option->spares_field))
            json_object_set_new(parameters, setting->option->name, parameter_of(step, setting));
    return json_pack("{s:s, s:o, s:O*}", "command", step->command->name, "parameters", parameters, "from",
                     step->from != NO_STEP ? workflow->steps[step->from].field_recipe : NULL);
}

void app_make_recipes(const struct workflow *workflow, struct step *step, const struct settings *settings)
{
    step->recipe = make_recipe(workflow, step, settings, false);
    step->field_recipe = make_recipe(workflow, step, settings, true);
}

static bool is_default(const char *command_name, const char *name, const json_t *value)
{
    const struct command *const command = app_command_named(command_name);
    struct settings settings = {0};
    for (int i = 0; command && command->groups[i]; i++)
        app_settings_add(&settings, command->groups[i]);
    const struct setting *const setting = app_setting_named(&settings, name);
    json_t *const fallback = setting ? value_of(setting) : NULL;
    const bool equal = json_equal(fallback, value);
    json_decref(fallback);
    return equal;
}

bool app_recipe_answers(const json_t *stored, const json_t *wanted)
{
    for (; stored && wanted;
         stored = json_object_get(stored, "from"), wanted = json_object_get(wanted, "from")) {
        const json_t *const known = json_object_get(stored, "parameters");
        const char *const command = app_member_text(wanted, "command"), *name = NULL;
        const json_t *value = NULL;
        if (!command || !known ||
            !json_equal(json_object_get(stored, "command"), json_object_get(wanted, "command")))
            return false;
        json_object_foreach (json_object_get(wanted, "parameters"), name, value) {
            const json_t *const was = json_object_get(known, name);
            if (was ? !json_equal(was, value) : !is_default(command, name, value))
                return false;
        }
    }
    return !stored && !wanted;
}
