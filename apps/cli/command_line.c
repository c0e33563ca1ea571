/* Not getopt_long, which takes any unique prefix of a name: a new option would then break old scripts. */
#include "command_line.h"

#include <string.h>

#define LIST_ADVICE "a list is one word, without spaces"

struct words {
    char *const *next, *const *end;
    bool follow_list; /* the last that was taken is the value of an option that may have several */
};

/* NULL past the last. */
static const char *take(struct words *words)
{
    return words->next < words->end ? *words->next++ : NULL;
}

static bool refuse_operand(struct job *job, const char *word, const struct words *rest)
{
    struct failure *const failure = &job->failure;
    app_failure_set(failure, STATUS_USAGE, "unexpected argument '%s'", word);
    if (app_guess_advise(app_settings_guess(&job->settings, word), "--", failure))
        return false;
    if (rest->follow_list)
        app_failure_advise(failure, LIST_ADVICE);
    else if (job->command->step && job->operand_count == 1)
        app_failure_advise(failure, "the file is '%s', and only 'lattask run' takes several",
                           job->operands[0]);
    return false;
}

static bool add_operand(struct job *job, const char *word, struct words *rest)
{
    if (job->operand_count == job->command->most_operands)
        return refuse_operand(job, word, rest);
    if (*word == '\0')
        return MISUSE(&job->failure, "an argument is empty");
    job->operands[job->operand_count++] = word;
    rest->follow_list = false;
    return true;
}

static bool refuse_option(struct job *job, const char *word, const char *name)
{
    if (app_group_has(&app_placement_options, name))
        return MISUSE(&job->failure, "--%s does not apply to %s, which starts no workers", name,
                      job->command->name);
    app_failure_set(&job->failure, STATUS_USAGE, "unknown option '%.*s'", (int)strcspn(word, "="), word);
    app_guess_advise(app_settings_guess(&job->settings, word), "--", &job->failure);
    return false;
}

/* Reads `--name`, `--name=value` or `--name value`. */
static bool read_option(struct job *job, const char *word, struct words *rest)
{
    const char *const equals = strchr(word, '=');
    char name[PHRASE_SIZE];
    const char *const start = strncmp(word, "--", 2) == 0 ? word + 2 : "";
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct setting *const setting = app_setting_named(&job->settings, name);
    if (!setting)
        return refuse_option(job, word, name);
    const char separator = setting->option->separator;
    rest->follow_list = separator != '\0';
    if (setting->option->type == OPTION_FLAG)
        return equals ? MISUSE(&job->failure, "--%s takes no value", name)
                      : app_setting_assign(setting, NULL, &job->failure);
    const char *const value = equals ? equals + 1 : take(rest);
    if (!value)
        return MISUSE(&job->failure, "--%s needs a value", name);
    if (app_setting_assign(setting, value, &job->failure))
        return true;
    if (separator && *value && (strchr(value, ' ') || value[strlen(value) - 1] == separator))
        app_failure_advise(&job->failure, LIST_ADVICE);
    return false;
}

static bool read_words(struct words words, struct job *job)
{
    bool fine = true, options_ended = false;
    for (const char *word = NULL; fine && (word = take(&words));) {
        if (options_ended || word[0] != '-' || word[1] == '\0')
            fine = add_operand(job, word, &words);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else
            fine = read_option(job, strcmp(word, "-h") == 0 ? "--help" : word, &words);
    }
    return fine;
}

enum { JSON, HELP, VERSION, OPTION_COUNT };

static const struct option_spec options[OPTION_COUNT + 1] = {
    [JSON] = {.name = "json", .help = "print one JSON object instead of a table"},
    [HELP] = {.name = "help", .help = "print the command's help"},
    [VERSION] = {.name = "version", .help = "print the version"},
};

const struct option_group app_printing_options = {"Printing", options};

struct group_list app_command_line_groups(const struct command *command)
{
    struct group_list list = {0};
    int count = 0;
    for (; command->groups[count]; count++)
        list.each[count] = command->groups[count];
    list.each[count++] = &app_overwriting_options;
    if (!command->starts_no_workers)
        list.each[count++] = &app_placement_options;
    list.each[count] = &app_printing_options;
    return list;
}

bool app_command_line_parse(const struct command *command, int count, char *const *words, struct job *job,
                            enum request *request)
{
    const struct group_list groups = app_command_line_groups(command);
    job->command = command;
    for (const struct option_group *const *group = groups.each; *group; group++)
        app_settings_add(&job->settings, *group);
    if (!read_words((struct words){words, .end = words + count}, job))
        return false;
    if (app_job_given(job, &options[HELP]) || app_job_given(job, &options[VERSION])) {
        *request = app_job_given(job, &options[HELP]) ? REQUEST_HELP : REQUEST_VERSION;
        return true;
    }
    *request = app_job_given(job, &options[JSON]) ? REQUEST_JSON : REQUEST_TABLE;
    if (job->operand_count < command->fewest_operands)
        return MISUSE(&job->failure, "%s needs %s", command->name, command->operands);
    return app_settings_check(&job->settings, &job->failure);
}
