#include "warnings.h"

#include "base/memory.h"
#include "command/command.h"
#include "recipe.h"

#include <stdlib.h>

/* For free(): a parameter as a user would type it. */
static char *as_typed(const json_t *value, char separator)
{
    if (json_is_string(value))
        return app_format("%s", json_string_value(value));
    char *const text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(17)),
                *end = text;
    for (const char *c = text; *c; c++) {
        if (*c == ',')
            *end++ = separator;
        else if (*c != '[' && *c != ']')
            *end++ = *c;
    }
    *end = '\0';
    return text;
}

static void check_again(const struct command *command, const json_t *parameters, struct progress *listener)
{
    struct job *const job = app_new(1, sizeof *job);
    char *texts[MAX_SETTINGS] = {0}, key[PHRASE_SIZE];
    job->command = command;
    job->progress = listener;
    job->operands[job->operand_count++] = "";
    app_command_add_settings(command, &job->settings);
    for (int i = 0; i < job->settings.count; i++) {
        struct setting *const setting = &job->settings.entries[i];
        const json_t *const value = json_object_get(parameters, app_option_key(setting->option, key));
        if (!value || json_is_null(value) || json_is_false(value))
            continue;
        texts[i] = setting->option->may_vary ? app_format("0") : as_typed(value, setting->option->separator);
        app_setting_assign(setting, texts[i], &job->failure);
    }
    if (job->failure.status == STATUS_DONE && app_settings_check(&job->settings, &job->failure))
        command->check(job);
    for (int i = 0; i < job->settings.count; i++)
        free(texts[i]);
    free(job);
}

json_t *app_recipe_warnings(const json_t *recipe)
{
    json_t *const warnings = json_array();
    for (const json_t *link = recipe; link; link = json_object_get(link, "from")) {
        const char *const name = app_member_text(link, "command");
        const struct command *const command = app_recipe_command(link);
        struct progress listener = {.warnings = json_array()};
        if (command && command->step && command->check)
            check_again(command, json_object_get(link, "parameters"), &listener);
        for (size_t i = 0; link != recipe && i < json_array_size(listener.warnings); i++)
            json_array_set_new(listener.warnings, i,
                               json_sprintf("in the %s step that has made its field, %s", name,
                                            app_text_at(listener.warnings, i)));
        app_warnings_add(warnings, listener.warnings);
        json_decref(listener.warnings);
    }
    return warnings;
}

void app_warnings_add(json_t *warnings, const json_t *more)
{
    for (size_t i = 0; i < json_array_size(more); i++) {
        const json_t *const warning = json_array_get(more, i);
        size_t k = 0;
        while (k < json_array_size(warnings) && !json_equal(json_array_get(warnings, k), warning))
            k++;
        if (k == json_array_size(warnings))
            json_array_append_new(warnings, json_deep_copy(warning));
    }
}
