/* A step as a command: a plan of that one step, on the file that the command names. */
#ifndef APP_STEPS_SINGLE_H
#define APP_STEPS_SINGLE_H

#include "cli/command.h"

/* As a command's `run`. */
json_t *app_run_single_step(const struct command *command, struct job *job);

#endif
