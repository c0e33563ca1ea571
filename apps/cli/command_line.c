/* Feeds a command's option tables to getopt_long, and prints them as help. */
#include "command_line.h"

#include <getopt.h>
#include <stdio.h>

enum { JSON, HELP, VERSION, OPTION_COUNT };

static const struct option_spec output_options[OPTION_COUNT + 1] = {
    [JSON] = {.name = "json", .help = "print one JSON object instead of a table"},
    [HELP] = {.name = "help", .help = "print this help"},
    [VERSION] = {.name = "version", .help = "print the version"},
};

static const struct option_group output_group = {"Output", output_options};

enum { ALL_GROUPS = MAX_GROUPS + 2 };

/* The command's own groups, then those of every command. Returns their number. */
static int list_groups(const struct command *command, const struct option_group *groups[ALL_GROUPS])
{
    int count = 0;
    for (; command->groups[count]; count++)
        groups[count] = command->groups[count];
    groups[count++] = &app_placement_options;
    groups[count++] = &output_group;
    return count;
}

/* What getopt_long returns: the codes of settings lie above those of characters. */
enum { CODE_OPERAND = 1, CODE_FIRST_SETTING = 256 };

static bool add_operand(const struct command *command, struct job *job, const char *word)
{
    if (job->operand_count == command->most_operands)
        return MISUSE(&job->failure, "unexpected argument '%s'", word);
    if (*word == '\0')
        return MISUSE(&job->failure, "an argument is empty");
    job->operands[job->operand_count++] = word;
    return true;
}

static bool refuse_option(struct job *job, int code, const char *word)
{
    if (optopt >= CODE_FIRST_SETTING)
        return MISUSE(&job->failure, "--%s %s",
                      job->settings.entries[optopt - CODE_FIRST_SETTING].option->name,
                      code == ':' ? "needs a value" : "takes no value");
    if (optopt != 0)
        return MISUSE(&job->failure, "unknown option '-%c'", optopt);
    return MISUSE(&job->failure, "unknown option '%s'", word);
}

static bool read_words(const struct command *command, int argc, char **argv, struct job *job, bool *help)
{
    struct option known[MAX_SETTINGS + 1] = {0};
    for (int i = 0; i < job->settings.count; i++) {
        const struct option_spec *const option = job->settings.entries[i].option;
        known[i] =
            (struct option){option->name, option->type == OPTION_FLAG ? no_argument : required_argument, NULL,
                            CODE_FIRST_SETTING + i};
    }
    bool fine = true;
    for (int code = 0; fine && (code = getopt_long(argc, argv, "-:h", known, NULL)) != -1;) {
        if (code >= CODE_FIRST_SETTING)
            fine =
                app_setting_assign(&job->settings.entries[code - CODE_FIRST_SETTING], optarg, &job->failure);
        else if (code == CODE_OPERAND)
            fine = add_operand(command, job, optarg);
        else if (code == 'h')
            *help = true;
        else
            fine = refuse_option(job, code, argv[optind - 1]);
    }
    for (int i = optind; fine && i < argc; i++) /* the words after "--" */
        fine = add_operand(command, job, argv[i]);
    return fine;
}

bool app_command_line_parse(const struct command *command, int argc, char **argv, struct job *job,
                            enum request *request)
{
    const struct option_group *groups[ALL_GROUPS];
    const int group_count = list_groups(command, groups);
    for (int i = 0; i < group_count; i++)
        app_settings_add(&job->settings, groups[i]);

    bool help = false;
    if (!read_words(command, argc, argv, job, &help))
        return false;
    help = help || app_job_given(job, &output_options[HELP]);
    if (help || app_job_given(job, &output_options[VERSION])) {
        *request = help ? REQUEST_HELP : REQUEST_VERSION;
        return true;
    }
    *request = app_job_given(job, &output_options[JSON]) ? REQUEST_JSON : REQUEST_TABLE;
    if (job->operand_count < command->fewest_operands)
        return MISUSE(&job->failure, "%s needs %s", command->name, command->operands);
    return app_settings_check(&job->settings, &job->failure);
}

/* Prints as in "--mass M[,M...]", and returns the width. */
static int print_form(const struct option_spec *option)
{
    char choices[PHRASE_SIZE];
    if (option->type == OPTION_FLAG)
        return printf("--%s", option->name);
    return printf("--%s %s", option->name,
                  option->choices ? app_option_choices(option, ~0U, choices) : option->placeholder);
}

static void print_option(const struct option_spec *option)
{
    enum { HELP_COLUMN = 26 };
    int column = printf("  ");
    column += print_form(option);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s%s", HELP_COLUMN - column, "", option->help);

    char phrase[PHRASE_SIZE];
    if (option->depends_on)
        printf("; for %s", app_option_choices(option->depends_on, option->only_for, phrase));
    if (option->type == OPTION_INTEGER || option->type == OPTION_REAL)
        printf("; %s", app_option_range(option, phrase));
    if (option->fallback)
        printf(" [%s]", option->fallback);
    putchar('\n');
}

void app_command_line_help(const struct command *command)
{
    const struct option_group *groups[ALL_GROUPS];
    const int group_count = list_groups(command, groups);

    printf("Usage: lattask %s", command->name);
    if (command->operands)
        printf(" %s", command->operands);
    for (int i = 0; i < group_count; i++)
        for (const struct option_spec *option = groups[i]->options; option->name; option++)
            if (option->required) {
                const bool is_other = option->depends_on && option[-1].required && option[-1].depends_on;
                fputs(is_other ? " | " : " ", stdout);
                print_form(option);
            }
    printf(" [OPTION...]\n\n%s", command->description);
    if (command->print_operands_help)
        command->print_operands_help();
    for (int i = 0; i < group_count; i++) {
        printf("\n%s:\n", groups[i]->title);
        for (const struct option_spec *option = groups[i]->options; option->name; option++)
            print_option(option);
    }
    printf("\nDefaults are in brackets. Example:\n  lattask %s %s\n", command->name, command->example);
}
