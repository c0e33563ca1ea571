/* What the commands and their option tables say of themselves, on standard output. */
#ifndef APP_CLI_HELP_H
#define APP_CLI_HELP_H

#include "command.h"

#define APP_PURPOSE "lattice QCD as task graphs on GPUs and CPUs"

void app_print_overview(void);
void app_print_help(const struct command *command);

/* A manual page in roff, and a script that completes words in bash. */
void app_print_manual(void);
void app_print_completion(void);

/* All three are for free(). As in "pion FILE --action A [OPTION...]", "--mass M[,M...]", and an option's help
 * with its range and default. */
char *app_command_usage(const struct command *command);
char *app_option_form(const struct option_spec *option);
char *app_option_meaning(const struct option_spec *option);

#endif
