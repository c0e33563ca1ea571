/* Not getopt_long, which takes any unique prefix of a name: a new option would then break old scripts. */
#include "command_line.h"

#include <string.h>

struct words {
    char *const *next, *const *end;
};

/* NULL past the last. */
static const char *take(struct words *words)
{
    return words->next < words->end ? *words->next++ : NULL;
}

static bool add_operand(const struct command *command, struct job *job, const char *word)
{
    if (job->operand_count == command->most_operands)
        return MISUSE(&job->failure, "unexpected argument '%s'", word);
    if (*word == '\0')
        return MISUSE(&job->failure, "an argument is empty");
    job->operands[job->operand_count++] = word;
    return true;
}

static bool refuse_option(const struct command *command, struct job *job, const char *word, const char *name)
{
    if (app_group_has(&app_placement_options, name))
        return MISUSE(&job->failure, "--%s does not apply to %s, which starts no workers", name,
                      command->name);
    return MISUSE(&job->failure, "unknown option '%.*s'", (int)strcspn(word, "="), word);
}

/* Reads `--name`, `--name=value` or `--name value`. */
static bool read_option(const struct command *command, struct job *job, const char *word, struct words *rest)
{
    const char *const equals = strchr(word, '=');
    char name[PHRASE_SIZE] = "";
    if (word[1] == '-')
        snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct setting *const setting = app_setting_named(&job->settings, name);
    if (!setting)
        return refuse_option(command, job, word, name);
    if (setting->option->type == OPTION_FLAG)
        return equals ? MISUSE(&job->failure, "--%s takes no value", name)
                      : app_setting_assign(setting, NULL, &job->failure);
    const char *const value = equals ? equals + 1 : take(rest);
    return value ? app_setting_assign(setting, value, &job->failure)
                 : MISUSE(&job->failure, "--%s needs a value", name);
}

static bool read_words(const struct command *command, struct words words, struct job *job)
{
    bool fine = true, options_ended = false;
    for (const char *word = NULL; fine && (word = take(&words));) {
        if (options_ended || word[0] != '-' || word[1] == '\0')
            fine = add_operand(command, job, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else
            fine = read_option(command, job, strcmp(word, "-h") == 0 ? "--help" : word, &words);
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
    if (!read_words(command, (struct words){words, words + count}, job))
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
