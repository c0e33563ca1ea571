#include "kinds.h"

#include "base/memory.h"
#include "running.h"
#include "steps/gauge/files.h"
#include "taken.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_name(const char *name)
{
    bool fits = name && isalpha((unsigned char)*name) && strlen(name) <= MAX_OPTION_NAME;
    for (const char *c = name; fits && *c; c++)
        fits = isascii(*c) && (isalnum((unsigned char)*c) || *c == '_' || *c == '-');
    return fits;
}

static bool check_name(const char *name, const char *whose, struct failure *failure)
{
    return is_name(name) ||
           FAIL(failure,
                "%s name starts with a letter and has at most %d letters, digits, _ and -, unlike '%s'",
                whose, MAX_OPTION_NAME, name ? name : "");
}

static struct option_spec spec_of(const lattask_step_option *given, const char *name)
{
    static const enum option_type types[] = {
        [LATTASK_OPTION_REAL] = OPTION_REAL,    [LATTASK_OPTION_INTEGER] = OPTION_INTEGER,
        [LATTASK_OPTION_REALS] = OPTION_REAL,   [LATTASK_OPTION_INTEGERS] = OPTION_INTEGER,
        [LATTASK_OPTION_SEED] = OPTION_INTEGER, [LATTASK_OPTION_FLAG] = OPTION_FLAG,
        [LATTASK_OPTION_TEXT] = OPTION_TEXT};
    const bool is_list = given->type == LATTASK_OPTION_REALS || given->type == LATTASK_OPTION_INTEGERS;
    const bool is_flag = given->type == LATTASK_OPTION_FLAG, is_seed = given->type == LATTASK_OPTION_SEED;
    const bool has_default =
        given->fallback && *given->fallback && !(is_flag && strcmp(given->fallback, "false") == 0);
    return (struct option_spec){name,
                                .placeholder = "a list of numbers",
                                .fallback = has_default ? given->fallback : NULL,
                                .type = types[given->type],
                                .required = !given->fallback && !is_flag,
                                .may_vary = is_seed,
                                .separator = is_list ? ',' : '\0',
                                .fewest = 1,
                                .most = MAX_NUMBERS,
                                .min = is_seed ? 0 : -(double)INFINITY,
                                .max = (double)INFINITY};
}

/* The exports have a step's options beside these attributes. */
static bool is_taken(const struct own_kind *kind, const char *name)
{
    return app_group_has(&kind->group, name) || app_group_has(&app_reading_options, name) ||
           app_group_has(&app_overwriting_options, name) || strcmp(name, "command") == 0 ||
           strcmp(name, "recipe") == 0;
}

static bool add_option(struct own_kind *kind, int number, struct failure *failure)
{
    const lattask_step_option *const given = &kind->given.options[number];
    if (number == LATTASK_MAX_STEP_OPTIONS)
        return FAIL(failure, "a step has at most %d options", LATTASK_MAX_STEP_OPTIONS);
    if (!check_name(given->name, "an option's", failure))
        return false;
    char *const name = kind->names[number];
    snprintf(name, sizeof *kind->names, "%s", given->name);
    app_dash_name(name);
    if (is_taken(kind, name))
        return FAIL(failure, "an option cannot be named '%s', since the step has that already", given->name);
    if (given->type > LATTASK_OPTION_TEXT)
        return FAIL(failure, "the option '%s' has an unknown type", given->name);

    const struct option_spec *const option = &kind->options[number];
    kind->options[number] = spec_of(given, name);
    char *const listed = kind->option_names;
    kind->option_names = app_format("%s%s%s", number > 0 ? listed : "", number > 0 ? ", " : "", given->name);
    free(listed);
    struct setting trial = {.option = option};
    struct failure cause = {0};
    if (option->type == OPTION_FLAG && option->fallback && strcmp(option->fallback, "true") != 0)
        return FAIL(failure, "the default of '%s' is true or false, not '%s'", given->name, option->fallback);
    return !option->fallback || app_setting_assign(&trial, option->fallback, &cause) ||
           FAIL(failure, "the default of '%s' is no good: %s", given->name, cause.message);
}

static bool check_kind(struct own_kind *kind, struct failure *failure)
{
    const double most_fields = 1e4;
    json_t *const version = json_string(kind->version);
    const bool is_text = version != NULL;
    json_decref(version);
    bool fine = (kind->given.run || FAIL(failure, "it has no function to run")) &&
                (is_text || FAIL(failure, "its version is not UTF-8")) &&
                ((kind->given.gauge_fields >= 0 && kind->given.gauge_fields <= most_fields) ||
                 FAIL(failure, "its memory must be from 0 to %g gauge fields", most_fields));
    for (int i = 0; fine && kind->given.options && kind->given.options[i].name; i++)
        fine = add_option(kind, i, failure);
    return fine;
}

bool app_own_kind_add(struct own_kinds *kinds, const lattask_step_kind *given, const char *version,
                      struct failure *failure)
{
    if (given->size != sizeof *given)
        return FAIL(
            failure,
            "a kind of step has a size of %zu, and not sizeof(lattask_step_kind), which is %zu in lattask %s",
            given->size, sizeof *given, lattask_version());
    if (!check_name(given->name, "a kind's", failure))
        return false;
    if (app_own_kind_named(kinds, given->name))
        return FAIL(failure, "there are two kinds of step named '%s'", given->name);
    struct own_kind *const kind = app_new(1, sizeof *kind);
    *kind = (struct own_kind){
        .command = {given->name, .groups = {&kind->group, &app_reading_options}, .check = app_taken_check,
                    .step = given->leaves_field ? &app_own_field_step : &app_own_measuring_step},
        .given = *given,
        .group = {given->name, kind->options},
        .option_names = app_format("no options"),
        .version = app_format("%s", given->version ? given->version : version),
        .earlier = kinds->last,
    };
    kinds->last = kind;
    struct failure cause = {0};
    return check_kind(kind, &cause) || FAIL(failure, "the kind '%s': %s", given->name, cause.message);
}

void app_own_kinds_free(struct own_kinds *kinds)
{
    while (kinds->last) {
        struct own_kind *const kind = kinds->last;
        kinds->last = kind->earlier;
        free(kind->option_names);
        free(kind->version);
        free(kind);
    }
}

const struct own_kind *app_own_kind_named(const struct own_kinds *kinds, const char *name)
{
    const struct own_kind *kind = kinds->last;
    while (kind && strcmp(kind->command.name, name) != 0)
        kind = kind->earlier;
    return kind;
}

const struct own_kind *app_own_kind_of(const struct command *command)
{
    const bool is_own = command->step == &app_own_field_step || command->step == &app_own_measuring_step;
    return is_own ? (const struct own_kind *)command : NULL;
}
