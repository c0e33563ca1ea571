/* What the commands and their option tables say of themselves. */
#ifndef APP_CLI_HELP_H
#define APP_CLI_HELP_H

#include "command/command.h"

#define APP_PURPOSE "lattice QCD as task graphs on GPUs and CPUs"

void app_print_overview(void);
void app_print_help(const struct command *command);

/* On standard error, after wrong usage. The command may be NULL. */
void app_print_usage(const struct command *command);

/* A manual page in roff, and a script that completes words in bash. */
void app_print_manual(void);
void app_print_completion(void);

/* For free(). As in "pion FILE --action A [OPTION...]". */
char *app_command_usage(const struct command *command);

/* Passes each option's form and meaning to the printer. */
typedef void entry_printer(const char *term, const char *meaning);
void app_print_options(const struct option_group *group, entry_printer *print_entry);

#endif
