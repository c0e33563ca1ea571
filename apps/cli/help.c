/* Help for a terminal, and the phrases that the manual page shares with it. */
#include "help.h"

#include "base/memory.h"
#include "command_line.h"

#include <stdlib.h>
#include <string.h>

/* Frees `text`, and returns the longer one. */
static char *extend(char *text, const char *before, const char *phrase, const char *after)
{
    char *const longer = app_format("%s%s%s%s", text, before, phrase, after);
    free(text);
    return longer;
}

/* For free(). As in "--mass M[,M...]". */
static char *form_of(const struct option_spec *option)
{
    char choices[PHRASE_SIZE];
    if (option->type == OPTION_FLAG)
        return app_format("--%s", option->name);
    return app_format("--%s %s", option->name,
                      option->choices ? app_option_choices(option, ~0U, choices) : option->placeholder);
}

/* For free(). Its help, with its range and default. */
static char *meaning_of(const struct option_spec *option)
{
    char phrase[PHRASE_SIZE];
    char *text = app_format("%s", option->help);
    if (option->depends_on)
        text = extend(text, "; for ", app_option_choices(option->depends_on, option->only_for, phrase), "");
    if (!option->choices && (option->type == OPTION_INTEGER || option->type == OPTION_REAL))
        text = extend(text, "; ", app_option_range(option, phrase), "");
    return option->fallback ? extend(text, " [", option->fallback, "]") : text;
}

static bool exclude_each_other(const struct option_spec *a, const struct option_spec *b)
{
    return a && a->depends_on && a->depends_on == b->depends_on && !(a->only_for & b->only_for);
}

/* Whether it applies with the default of the choice that it depends on, if that has one. */
static bool is_usual(const struct option_spec *option)
{
    const struct option_spec *const choice = option->depends_on;
    for (unsigned i = 0; choice && choice->fallback && choice->choices[i]; i++)
        if (strcmp(choice->choices[i], choice->fallback) == 0)
            return option->only_for >> i & 1U;
    return true;
}

char *app_command_usage(const struct command *command)
{
    char *text = app_format("%s", command->name);
    if (command->operands)
        text = extend(text, " ", command->operands, "");
    const struct option_spec *last = NULL;
    for (const struct option_group *const *group = command->groups; *group; group++) {
        for (const struct option_spec *option = (*group)->options; option->name; option++) {
            if (!option->required || !is_usual(option))
                continue;
            char *const form = form_of(option);
            text = extend(text, exclude_each_other(last, option) ? " | " : " ", form, "");
            free(form);
            last = option;
        }
    }
    return extend(text, " ", "[OPTION...]", "");
}

void app_print_options(const struct option_group *group, entry_printer *print_entry)
{
    for (const struct option_spec *option = group->options; option->name; option++) {
        char *const form = form_of(option);
        char *const meaning = meaning_of(option);
        print_entry(form, meaning);
        free(meaning);
        free(form);
    }
}

static void print_help_entry(const char *term, const char *meaning)
{
    enum { TERM_WIDTH = 24 };
    if (strlen(term) + 2 > TERM_WIDTH)
        printf("  %s\n  %*s%s\n", term, TERM_WIDTH, "", meaning);
    else
        printf("  %-*s%s\n", TERM_WIDTH, term, meaning);
}

static void print_group(const struct option_group *group)
{
    printf("\n%s:\n", group->title);
    app_print_options(group, print_help_entry);
}

void app_print_help(const struct command *command)
{
    char *const usage = app_command_usage(command);
    printf("Usage: lattask %s\n\n%s", usage, command->description);
    free(usage);
    const struct operand_words *const words = &command->operand_words;
    if (words->at)
        printf("\n%s:\n", words->title);
    for (int i = 0; words->at && words->at(i).name; i++)
        print_help_entry(words->at(i).name, words->at(i).meaning);
    const struct group_list groups = app_command_line_groups(command);
    for (const struct option_group *const *group = groups.each; *group; group++)
        print_group(*group);
    printf("\nDefaults are in brackets. Example:\n  lattask %s %s\n", command->name, command->example);
}

void app_print_usage(const struct command *command)
{
    char *const usage = command ? app_command_usage(command) : NULL;
    if (command)
        fprintf(stderr, "Usage: lattask %s\nTry 'lattask %s --help'.\n", usage, command->name);
    else
        fputs("Try 'lattask --help'.\n", stderr);
    free(usage);
}

void app_print_overview(void)
{
    puts("Usage: lattask COMMAND [ARGUMENT...] [OPTION...]\n\n"
         "lattask runs " APP_PURPOSE ".\n\n"
         "Commands:");
    for (const struct command *const *command = app_commands; *command; command++)
        printf("  %-11s %s\n", (*command)->name, (*command)->summary);
    puts("\n'lattask COMMAND --help' describes a command, and 'lattask --version' prints the version.\n"
         "'lattask help manual' prints the manual page, and 'lattask help completion' a script for bash.\n"
         "The exit status is 0 when done, 2 for wrong usage, and 1 for any other failure.");
}
