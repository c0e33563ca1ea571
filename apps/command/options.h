/* Options as tables, and their values. One entry drives parsing, checking and help.
 *
 * Values are set from text, wherever that comes from: nothing here knows of argv. */
#ifndef APP_COMMAND_OPTIONS_H
#define APP_COMMAND_OPTIONS_H

#include "base/spelling.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_LIST = 64, MAX_NUMBERS = 3 * MAX_LIST, MAX_SETTINGS = 72, PHRASE_SIZE = 160 };

enum option_type { OPTION_FLAG, OPTION_INTEGER, OPTION_REAL, OPTION_CHOICE, OPTION_TEXT };

enum option_output { NO_OUTPUT, OUTPUT_FILE, OUTPUT_FOLDER };

struct option_spec {
    const char *name; /* NULL ends a table */
    const char *help;
    const char *placeholder; /* stands for the value in help; choices need none */
    const char *fallback;    /* the default, as a user would type it */
    enum option_type type;
    bool required; /* wherever it applies */

    enum option_output output; /* what its text names */
    bool is_input;             /* its text names a file that is read */

    /* For workflows */
    const char *key;    /* in JSON, if not its name with underscores */
    bool spares_result; /* it changes no bit of a result, and so is in no recipe */
    bool spares_field;  /* it decides what is measured or written, and so is not in the recipe of a product */
    bool selects_parts; /* of a result, so that one with another value may be extended */
    bool is_addition;   /* it is in a recipe only where it is given, so that older recipes stay as they are */
    bool may_vary;      /* from one configuration to the next, as inputs and outputs may too */
    bool may_repeat;    /* as it varies, unlike a seed of noise */
    const char *varied_by; /* for one that may not: what to write instead */

    /* Numbers */
    bool open_range; /* the bounds themselves are out */
    bool even;
    char separator; /* makes it a list of `fewest` to `most` numbers */
    int fewest, most;
    bool may_be_none;     /* that word is the empty list */
    int tuple;            /* unless 0, the list is in groups of so many */
    char tuple_separator; /* which may stand between those, if not a colon */
    double min, max;

    const char *const *choices; /* ends with NULL; the value is the index, or for an integer the number */

    /* It applies only where this other option's choice is among the bits of `only_for`. */
    const struct option_spec *depends_on;
    unsigned only_for;

    const struct option_spec *needs; /* it applies only where that other option is given */
};

/* Giving a flag changes it. Only a user's own step has flags that are set by default. */
static inline bool app_flag_default(const struct option_spec *option)
{
    return option->fallback != NULL;
}

/* 0 where it has no groups. */
static inline char app_tuple_separator(const struct option_spec *option)
{
    return (char)(option->tuple > 0 && option->tuple_separator == '\0' ? ':' : option->tuple_separator);
}

struct option_group {
    const char *title;
    const struct option_spec *options;
};

struct setting {
    const struct option_spec *option;
    bool given;            /* by the user, not by default */
    const char *text;      /* borrowed; NULL for a flag, and where there is no value */
    const char *list_name; /* unless NULL, the option among whose values the user gave this one */
    int count;
    union {
        int64_t integers[MAX_NUMBERS]; /* a choice too */
        double reals[MAX_NUMBERS];
    };
};

struct settings {
    int count;
    struct setting entries[MAX_SETTINGS];
};

/* Wrong usage of this option, which the failure then names. The message is "--NAME" and what follows. It is
 * false. */
#define MISUSE_OF(failure, option, ...) (app_option_refuse(failure, option, __VA_ARGS__), false)
__attribute__((format(printf, 3, 4))) void
app_option_refuse(struct failure *failure, const struct option_spec *option, const char *format, ...);

/* Adds a group's options, at their defaults. */
void app_settings_add(struct settings *settings, const struct option_group *group);

/* Gives an option the user's value. Wrong usage where the text is not what the option takes. */
bool app_setting_assign(struct setting *setting, const char *text, struct failure *failure);

/* Wrong usage where a required option is missing, or a given one does not apply. */
bool app_settings_check(const struct settings *settings, struct failure *failure);

/* Whether the other options' values leave it a meaning. */
bool app_option_applies(const struct settings *settings, const struct option_spec *option);

/* NULL where there is none. */
struct setting *app_setting_named(struct settings *settings, const char *name);

/* The option that was probably meant by a name that none has. */
struct guess app_settings_guess(const struct settings *settings, const char *typed);

bool app_settings_have(const struct settings *settings, const struct option_spec *option);

/* The option's group must have been added. */
const struct setting *app_setting(const struct settings *settings, const struct option_spec *option);

bool app_group_has(const struct option_group *group, const char *name);

/* An option's name as a user may write it, with underscores for dashes, becomes the usual one. */
void app_dash_name(char *name);

/* Its name in JSON. */
const char *app_option_key(const struct option_spec *option, char key[PHRASE_SIZE]);

/* The choices among the bits of `mask`, as in "milc|nersc". */
const char *app_option_choices(const struct option_spec *option, unsigned mask, char phrase[PHRASE_SIZE]);

/* The range of a number, as in "from 1 to 4096". */
const char *app_option_range(const struct option_spec *option, char phrase[PHRASE_SIZE]);

#endif
