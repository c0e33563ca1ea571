/* The manual page, in roff. It has no date, so that every build gives the same bytes. */
#include "command_line.h"
#include "help.h"

#include <stdlib.h>
#include <string.h>

/* One line, which roff takes for no request, and whose characters can be pasted into a shell. */
static void print_line(const char *before, const char *text, const char *after)
{
    static const char special[] = "-\\'\"^~`";
    static const char *const escapes[] = {"\\-", "\\e", "\\(aq", "\\(dq", "\\(ha", "\\(ti", "\\(ga"};
    printf("%s\\&", before);
    for (; *text && *text != '\n'; text++) {
        const char *const found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*text);
    }
    printf("%s\n", after);
}

static void print_entry(const char *term, const char *meaning)
{
    print_line(".TP\n\\fB", term, "\\fR");
    print_line("", meaning, "");
}

static void print_group(const struct option_group *group)
{
    print_line(".PP\n\\fI", group->title, "\\fR");
    app_print_options(group, print_entry);
}

/* Indented lines stay as they are. */
static void print_description(const char *text)
{
    puts(".PP");
    for (const char *line = text; *line; line = strchr(line, '\n') + 1) {
        if (*line == '\n')
            puts(".PP");
        else if (*line == ' ')
            print_line(".nf\n", line, "\n.fi");
        else
            print_line("", line, "");
    }
}

static void print_command(const struct command *command)
{
    char *const usage = app_command_usage(command);
    printf(".SS %s\n", command->name);
    print_line("\\fBlattask ", usage, "\\fR");
    free(usage);
    print_description(command->description);
    printf(".PP\nExample: lattask %s\n", command->name);
    print_line("", command->example, "");
    const struct operand_words *const words = &command->operand_words;
    if (words->at)
        print_line(".PP\n\\fI", words->title, "\\fR");
    for (int i = 0; words->at && words->at(i).name; i++)
        print_entry(words->at(i).name, words->at(i).meaning);
    for (const struct option_group *const *group = command->groups; *group; group++)
        print_group(*group);
}

static void print_common_options(void)
{
    puts(".SH OPTIONS\n"
         "Options follow the command's name, and are spelled in full. The last of a repeated one counts.\n"
         "Defaults are in brackets. Every command takes these.");
    print_group(&app_printing_options);
    print_group(&app_overwriting_options);
    print_group(&app_placement_options);
    for (const struct command *const *command = app_commands; *command; command++)
        if ((*command)->starts_no_workers)
            printf(".PP\n\\fB%s\\fR starts no workers, and takes no options of placement.\n",
                   (*command)->name);
}

void app_print_manual(void)
{
    printf(".TH LATTASK 1 \"\" \"lattask %s\" \"User Commands\"\n", lattask_version());
    puts(".nh\n.ad l\n"
         ".SH NAME\nlattask \\- " APP_PURPOSE "\n"
         ".SH SYNOPSIS\n"
         "\\fBlattask\\fR COMMAND [ARGUMENT...] [OPTION...]\n.br\n"
         "\\fBlattask help\\fR [COMMAND|\\fBmanual\\fR|\\fBcompletion\\fR]\n"
         ".SH DESCRIPTION\n"
         "Results go to standard output, and progress, warnings and errors to standard error.\n"
         "Every command also runs under \\fBmpirun\\fR(1).");
    for (const struct command *const *command = app_commands; *command; command++)
        print_entry((*command)->name, (*command)->summary);
    print_common_options();
    puts(".SH COMMANDS");
    for (const struct command *const *command = app_commands; *command; command++)
        print_command(*command);
    puts(".SH \"EXIT STATUS\"\n0 when done, 2 for wrong usage, and 1 for any other failure.\n"
         ".SH \"SEE ALSO\"\n"
         "The JSON keys, file formats and conventions are in \\fIshare/doc/lattask/docs\\fR, under the "
         "prefix\n"
         "where lattask is installed.");
}
