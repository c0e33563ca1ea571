/* The lattask command: finds the subcommand, runs it as a job, and prints its report or its failure. */
#ifndef APP_CLI_SHELL_H
#define APP_CLI_SHELL_H

#include "command/job.h"

/* As main(). The host may be NULL. */
int app_main(int argc, char *const *argv, struct host *host);

/* Takes a job from its settings to its report, as a command's `run` returns that, and stops its runtime. */
json_t *app_run_job(struct job *job);

#endif
