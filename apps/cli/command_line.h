/* The command line: from argv to a job's settings, and the help that describes it. */
#ifndef APP_CLI_COMMAND_LINE_H
#define APP_CLI_COMMAND_LINE_H

#include "command.h"

enum request { REQUEST_TABLE, REQUEST_JSON, REQUEST_HELP, REQUEST_VERSION };

/* Fills the job's settings and operands from the words after argv[0], which is the command's name. */
bool app_command_line_parse(const struct command *command, int argc, char **argv, struct job *job,
                            enum request *request);

void app_command_line_help(const struct command *command);

#endif
