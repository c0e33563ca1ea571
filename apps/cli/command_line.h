/* The command line: from its words to a job's settings. */
#ifndef APP_CLI_COMMAND_LINE_H
#define APP_CLI_COMMAND_LINE_H

#include "command/command.h"

enum request { REQUEST_TABLE, REQUEST_JSON, REQUEST_HELP, REQUEST_VERSION };

extern const struct option_group app_printing_options;

enum { COMMON_GROUPS = 3 };

struct group_list {
    const struct option_group *each[MAX_GROUPS + COMMON_GROUPS + 1]; /* ends with NULL */
};

/* The command's own groups, then those that commands have in common. */
struct group_list app_command_line_groups(const struct command *command);

/* Fills the job's settings and operands from the words after the command's name. */
bool app_command_line_parse(const struct command *command, int count, char *const *words, struct job *job,
                            enum request *request);

#endif
