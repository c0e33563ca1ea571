/* Reads a step's options from the workflow file, as the texts that a user would type. */
#include "step.h"

#include "placeholders.h"
#include "steps.h"
#include "steps/gauge/files.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool read_flag(struct document *document, const struct member *member,
                      const struct option_spec *option, bool *is_changed)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    const char *const text = app_document_text(document, member->value, member->key);
    for (size_t i = 0; text && i < sizeof words / sizeof *words; i++) {
        *is_changed = i % 2 != app_flag_default(option);
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return text && REFUSE(document, member->line, "%s is true or false, not '%s'", member->key, text);
}

/* YAML's writers spell 10000 as 1e4 or 10000.0 too. */
static const char *as_whole_number(const char *text, char digits[PHRASE_SIZE])
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (*end || text[strspn(text, "0123456789+.eE")] || !strpbrk(text, ".eE") || value != floor(value) ||
        value > 0x1p53)
        return text;
    snprintf(digits, PHRASE_SIZE, "%.0f", value);
    return digits;
}

/* Appends to `text`, after the separator unless that is 0. */
static bool read_item(struct document *document, const struct member *member,
                      const struct option_spec *option, const yaml_node_t *node, char separator,
                      char text[PATH_MAX])
{
    const char *item = app_document_text(document, node, member->key);
    if (!item)
        return false;
    char digits[PHRASE_SIZE];
    item = option->type == OPTION_INTEGER ? as_whole_number(item, digits) : item;
    size_t used = strlen(text);
    if (used + strlen(item) + 2 > PATH_MAX)
        return REFUSE(document, member->line, "%s is longer than %d bytes", member->key, PATH_MAX - 2);
    if (separator)
        text[used++] = separator;
    for (; *item; item++)
        if (*item != ' ' || used == 0 ||
            (text[used - 1] != option->separator && text[used - 1] != app_tuple_separator(option)))
            text[used++] = *item;
    text[used] = '\0';
    return true;
}

/* A list, or a list of tuples, becomes what a user would type, as does "1, 2". */
static bool read_value(struct document *document, const struct member *member,
                       const struct option_spec *option, char text[PATH_MAX])
{
    if (!option->separator)
        return read_item(document, member, option, member->value, '\0', text);
    bool fine = true;
    for (size_t i = 0; fine && i < app_item_count(member->value); i++) {
        yaml_node_t *const item = app_document_item(document, member->value, i);
        const bool is_tuple =
            option->tuple > 0 && item->type == YAML_SEQUENCE_NODE && app_item_count(item) > 0;
        for (size_t k = 0; fine && k < (is_tuple ? app_item_count(item) : 1); k++) {
            const char before[] = {'\0', app_tuple_separator(option), option->separator};
            fine = read_item(document, member, option, is_tuple ? app_document_item(document, item, k) : item,
                             before[i + k == 0           ? 0
                                    : is_tuple && k == 0 ? 1
                                                         : 2],
                             text);
        }
    }
    return fine && (*text || REFUSE(document, member->line, "%s is an empty list", member->key));
}

/* Between braces, both `a:1` and the last word of `a: x, y` are keys without a value. */
static void advise_on_key(struct failure *failure, const struct member *member,
                          const struct settings *settings)
{
    if (app_is_key_of_step(member->key))
        app_failure_advise(failure, "that goes beside the step's name");
    else if (strchr(member->key, ':'))
        app_failure_advise(failure, "a colon needs a space after it");
    else if (!app_guess_advise(app_settings_guess(settings, member->key), "", failure) &&
             app_is_null(member->value))
        app_failure_advise(failure, "several values need brackets");
}

static bool refuse_key(struct document *document, const struct step *step, const struct member *member,
                       const char *name, const struct settings *settings)
{
    if (app_group_has(&app_placement_options, name))
        return REFUSE(document, member->line, "%s is for the whole run: give --%s to 'lattask run'", name,
                      name);
    const struct own_kind *const own = app_own_kind_of(step->command);
    if (own)
        app_fail_at(document->failure, document->path, member->line, "unknown key '%s' for %s, which has %s",
                    member->key, step->command->name, own->option_names);
    else
        app_fail_at(document->failure, document->path, member->line,
                    "unknown key '%s' for %s, whose options 'lattask %s --help' lists", member->key,
                    step->command->name, step->command->name);
    advise_on_key(document->failure, member, settings);
    return false;
}

static bool read_option(struct step *step, struct document *document, const struct member *member,
                        struct settings *settings)
{
    char name[PHRASE_SIZE], text[PATH_MAX] = "";
    snprintf(name, sizeof name, "%s", member->key);
    app_dash_name(name);
    const struct setting *const setting = app_setting_named(settings, name);
    if (!setting)
        return refuse_key(document, step, member, name, settings);
    if (json_object_get(step->options, name))
        return REFUSE(document, member->line, "'%s' is already given on line %d", name,
                      app_step_line_of(step, name));
    bool given = !app_says_null(member->value);
    if (given &&
        !(setting->option->type == OPTION_FLAG ? read_flag(document, member, setting->option, &given)
                                               : read_value(document, member, setting->option, text)))
        return false;
    if (app_option_may_vary(setting->option) && app_unknown_placeholder(text))
        return REFUSE(document, member->line,
                      "%s: '%s' is neither $configuration nor $number, nor in the step's scan", name,
                      app_unknown_placeholder(text));
    if (setting->option->varied_by && strchr(text, '$') && !app_unknown_placeholder(text))
        return REFUSE(document, member->line, "%s is the same on every configuration; to vary it, add %s",
                      name, setting->option->varied_by);
    json_object_set_new(step->options, name,
                        json_pack("{s:s*, s:i}", "text", given ? text : NULL, "line", member->line));
    return true;
}

json_t *app_read_reading_option(struct document *document, const struct member *member)
{
    struct settings settings = {0};
    struct step any = {.command = &app_info_command, .options = json_object()};
    app_settings_add(&settings, &app_reading_options);
    read_option(&any, document, member, &settings);
    json_t *const option = json_incref(json_object_get(any.options, member->key));
    json_decref(any.options);
    return option;
}

bool app_step_read_options(struct step *step, struct document *document, yaml_node_t *mapping)
{
    struct settings settings = {0};
    struct members members;
    app_command_add_settings(step->command, &settings);
    bool fine = app_document_members(document, mapping, "a command's options", &members);
    for (int i = 0; fine && i < members.count; i++)
        fine = read_option(step, document, &members.each[i], &settings);
    return fine;
}
