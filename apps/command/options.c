/* Turns text into checked values, as an option's table entry describes them. */
#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void app_option_refuse(struct failure *failure, const struct option_spec *option, const char *format, ...)
{
    if (failure->status != STATUS_DONE)
        return;
    char rest[sizeof failure->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rest, sizeof rest, format, arguments);
    va_end(arguments);
    app_failure_set(failure, STATUS_USAGE, "--%s%s", option->name, rest);
    snprintf(failure->option, sizeof failure->option, "%s", option->name);
}

bool app_group_has(const struct option_group *group, const char *name)
{
    const struct option_spec *option = group->options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option->name != NULL;
}

void app_dash_name(char *name)
{
    for (char *c = strchr(name, '_'); c; c = strchr(c, '_'))
        *c = '-';
}

const char *app_option_key(const struct option_spec *option, char key[PHRASE_SIZE])
{
    snprintf(key, PHRASE_SIZE, "%s", option->key ? option->key : option->name);
    for (char *dash = strchr(key, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    return key;
}

const char *app_option_choices(const struct option_spec *option, unsigned mask, char phrase[PHRASE_SIZE])
{
    phrase[0] = '\0';
    for (unsigned i = 0; option->choices[i]; i++) {
        const size_t used = strlen(phrase);
        if (mask >> i & 1U)
            snprintf(phrase + used, PHRASE_SIZE - used, "%s%s", used ? "|" : "", option->choices[i]);
    }
    return phrase;
}

const char *app_option_range(const struct option_spec *option, char phrase[PHRASE_SIZE])
{
    const char *const even = option->even ? "even, " : "";
    if (isinf(option->max))
        snprintf(phrase, PHRASE_SIZE, option->open_range ? "%sabove %.15g" : "%s%.15g or more", even,
                 option->min);
    else
        snprintf(phrase, PHRASE_SIZE,
                 option->open_range ? "%sabove %.15g and below %.15g" : "%sfrom %.15g to %.15g", even,
                 option->min, option->max);
    return phrase;
}

static bool parse_choice(struct setting *setting, struct failure *failure)
{
    const struct option_spec *const option = setting->option;
    for (int i = 0; option->choices[i]; i++)
        if (strcmp(option->choices[i], setting->text) == 0) {
            setting->integers[setting->count++] =
                option->type == OPTION_INTEGER ? strtoll(setting->text, NULL, 10) : i;
            return true;
        }
    char choices[PHRASE_SIZE];
    return MISUSE_OF(failure, option, " takes %s, not '%s'", app_option_choices(option, ~0U, choices),
                     setting->text);
}

static bool in_range(const struct option_spec *option, double value)
{
    return option->open_range ? value > option->min && value < option->max
                              : value >= option->min && value <= option->max;
}

/* Appends the number that fills the `length` characters at `text`. */
static bool parse_number(struct setting *setting, const char *text, int length, struct failure *failure)
{
    const struct option_spec *const option = setting->option;
    const bool whole = option->type == OPTION_INTEGER;
    char *end = NULL;
    errno = 0;
    const int64_t integer = whole ? strtoll(text, &end, 10) : 0;
    const double value = whole ? (double)integer : strtod(text, &end);
    if (length == 0 || end != text + length || isspace((unsigned char)*text) || isnan(value))
        return MISUSE_OF(failure, option, ": '%.*s' is not a %s", length, text,
                         whole ? "whole number" : "number");
    if (errno == ERANGE || isinf(value))
        return MISUSE_OF(failure, option, ": %.*s does not fit in 64 bits%s", length, text,
                         whole ? " with a sign" : "");
    char range[PHRASE_SIZE];
    if (!in_range(option, value) || (option->even && integer % 2 != 0))
        return MISUSE_OF(failure, option, ": %.*s must be %s", length, text, app_option_range(option, range));
    if (whole)
        setting->integers[setting->count++] = integer;
    else
        setting->reals[setting->count++] = value;
    return true;
}

static bool check_length(const struct setting *setting, const char *separators, struct failure *failure)
{
    const struct option_spec *const option = setting->option;
    const int tuple = option->tuple > 0 ? option->tuple : 1;
    int count = 1;
    bool ragged = false;
    for (const char *c = strpbrk(setting->text, separators); c; c = strpbrk(c + 1, separators), count++)
        ragged = ragged || (*c == app_tuple_separator(option) && count % tuple != 0);
    if (count > option->most && option->most > option->fewest)
        return MISUSE_OF(failure, option, " takes at most %d numbers", option->most);
    return (!ragged && count % tuple == 0 && count >= option->fewest && count <= option->most) ||
           MISUSE_OF(failure, option, " takes %s, not '%s'", option->placeholder, setting->text);
}

static bool parse_numbers(struct setting *setting, struct failure *failure)
{
    const struct option_spec *const option = setting->option;
    const char separators[] = {option->separator, app_tuple_separator(option), '\0'};
    if (option->may_be_none && strcmp(setting->text, "none") == 0)
        return true;
    if (option->separator && !check_length(setting, separators, failure))
        return false;
    for (const char *text = setting->text;; text++) {
        const size_t length = strcspn(text, separators);
        if (!parse_number(setting, text, (int)length, failure))
            return false;
        text += length;
        if (*text == '\0')
            return true;
    }
}

bool app_setting_assign(struct setting *setting, const char *text, struct failure *failure)
{
    const struct option_spec *const option = setting->option;
    *setting = (struct setting){.option = option, .given = true, .text = text};
    switch (option->type) {
    case OPTION_INTEGER:
    case OPTION_REAL:
        return option->choices ? parse_choice(setting, failure) : parse_numbers(setting, failure);
    case OPTION_CHOICE:
        return parse_choice(setting, failure);
    case OPTION_TEXT:
        return *text || MISUSE_OF(failure, option, " is empty");
    case OPTION_FLAG:
        break;
    }
    return true;
}

void app_settings_add(struct settings *settings, const struct option_group *group)
{
    for (const struct option_spec *option = group->options; option->name; option++) {
        assert(settings->count < MAX_SETTINGS && option->most <= MAX_NUMBERS);
        struct setting *const setting = &settings->entries[settings->count++];
        *setting = (struct setting){.option = option};
        struct failure bad_default = {0};
        if (option->fallback)
            app_setting_assign(setting, option->fallback, &bad_default);
        assert(bad_default.status == STATUS_DONE);
        setting->given = false;
    }
}

static int place_of(const struct settings *settings, const struct option_spec *option)
{
    int i = 0;
    while (i < settings->count && settings->entries[i].option != option)
        i++;
    return i;
}

bool app_settings_have(const struct settings *settings, const struct option_spec *option)
{
    return place_of(settings, option) < settings->count;
}

const struct setting *app_setting(const struct settings *settings, const struct option_spec *option)
{
    assert(app_settings_have(settings, option));
    return &settings->entries[place_of(settings, option)];
}

struct setting *app_setting_named(struct settings *settings, const char *name)
{
    for (int i = 0; i < settings->count; i++)
        if (strcmp(settings->entries[i].option->name, name) == 0)
            return &settings->entries[i];
    return NULL;
}

struct guess app_settings_guess(const struct settings *settings, const char *typed)
{
    struct guess guess = {.typed = typed};
    for (int i = 0; i < settings->count; i++)
        app_guess_consider(&guess, settings->entries[i].option->name);
    return guess;
}

static bool suits_choice(const struct settings *settings, const struct option_spec *option)
{
    return !option->depends_on ||
           (option->only_for >> app_setting(settings, option->depends_on)->integers[0] & 1U);
}

bool app_option_applies(const struct settings *settings, const struct option_spec *option)
{
    return suits_choice(settings, option) && (!option->needs || app_setting(settings, option->needs)->given);
}

bool app_settings_check(const struct settings *settings, struct failure *failure)
{
    for (int i = 0; i < settings->count; i++) {
        const struct setting *const setting = &settings->entries[i];
        const struct option_spec *const option = setting->option;
        const struct option_spec *const other = option->depends_on;
        const bool applies = app_option_applies(settings, option);
        char choices[PHRASE_SIZE];
        if (setting->given && option->needs && !applies)
            return MISUSE_OF(failure, option, " applies only with --%s", option->needs->name);
        if (setting->given && other && !applies)
            return MISUSE_OF(failure, option, " applies only with --%s %s", other->name,
                             app_option_choices(other, option->only_for, choices));
        if (!setting->given && applies && option->required)
            return MISUSE_OF(failure, option, " is required");
    }
    return true;
}
