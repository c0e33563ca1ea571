/* The lattask command: finds the subcommand, runs it as a job, and prints its report or its failure. */
#include "command_line.h"
#include "ranks.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_overview(void)
{
    puts("Usage: lattask COMMAND [ARGUMENT...] [OPTION...]\n\n"
         "Lattice QCD as task graphs on GPUs and CPUs.\n\n"
         "Commands:");
    for (const struct command *const *command = app_commands; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    puts("\n'lattask COMMAND --help' describes a command, and 'lattask --version' prints the version.\n"
         "The exit status is 0 when done, 2 for wrong usage, and 1 for any other failure.");
}

static void print_version(void)
{
    printf("lattask %s\n", lattask_version());
}

static const struct command *find_command(const char *name, struct failure *failure)
{
    const struct command *const command = app_command_named(name);
    if (!command)
        app_failure_set(failure, STATUS_USAGE,
                        name[0] == '-' ? "the command must come before '%s'" : "unknown command '%s'", name);
    return command;
}

static void run_and_print(const struct command *command, struct job *job, bool as_json)
{
    app_progress_start(job->progress);
    job->estimate = command->step.estimate;
    json_t *const report = !command->check || command->check(job) ? command->run(job) : NULL;
    app_ranks_settle(&job->failure, true);
    app_job_finish(job, report);
    app_progress_stop(job->progress);
    if (!report)
        return;
    if (as_json) {
        app_json_print(stdout, report);
    } else {
        command->print_table(report);
        app_print_run(report);
    }
    json_decref(report);
}

/* Does what the words ask for, and returns the command that they name, if any. */
static const struct command *obey(int argc, char **argv, struct job *job)
{
    if (argc < 2) {
        app_failure_set(&job->failure, STATUS_USAGE, "a command is required");
        return NULL;
    }
    if (strcmp(argv[1], "--version") == 0) {
        print_version();
        return NULL;
    }
    const bool help =
        strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    if (help && argc == 2) {
        print_overview();
        return NULL;
    }
    const struct command *const command = find_command(argv[help ? 2 : 1], &job->failure);
    enum request request = REQUEST_HELP;
    if (!command || (!help && !app_command_line_parse(command, argc - 1, argv + 1, job, &request)))
        return command;
    if (request == REQUEST_HELP)
        app_command_line_help(command);
    else if (request == REQUEST_VERSION)
        print_version();
    else
        run_and_print(command, job, request == REQUEST_JSON);
    return command;
}

/* A gauge file could get a closed standard stream's descriptor, and with it that stream's messages. */
static void hold_closed_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/dev/null", O_RDONLY); /* takes the lowest free number; writing to it still fails */
}

int main(int argc, char **argv)
{
    /* These would kill the program where a failed write should give a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    hold_closed_streams();
    app_json_setup();

    struct progress progress;
    struct job job = {.progress = &progress};
    const bool began = app_ranks_begin(&job.failure);
    if (app_rank() > 0 && !freopen("/dev/null", "w", stdout))
        return STATUS_FAILED;
    const struct command *const command = began ? obey(argc, argv, &job) : NULL;

    if (fflush(stdout) != 0 || ferror(stdout))
        app_failure_set(&job.failure, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    if (!app_ranks_share(&job.failure) && app_rank() == 0) {
        fprintf(stderr, "lattask: %s\n", job.failure.message);
        if (job.failure.status == STATUS_USAGE)
            fprintf(stderr, "Try 'lattask %s%s--help'.\n", command ? command->name : "", command ? " " : "");
    }
    return app_ranks_end((int)job.failure.status);
}
