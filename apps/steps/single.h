/* A step as a command: a plan of that one step, on the file that the command names. */
#ifndef APP_STEPS_SINGLE_H
#define APP_STEPS_SINGLE_H

#include "command/command.h"

/* As a command's `run`. */
json_t *app_run_single_step(struct job *job);

/* The same on the gauge field that the job's host lends, with the bits of a step that starts `from` another.
 * The host gets the field or the eigenpairs that it leaves. */
json_t *app_run_step_on_field(struct job *job);

#endif
