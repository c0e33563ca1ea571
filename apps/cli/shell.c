#include "shell.h"

#include "base/paths.h"
#include "command_line.h"
#include "help.h"
#include "ranks/ranks.h"
#include "steps/single.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_version(void)
{
    printf("lattask %s\n", lattask_version());
}

static const struct command *find_command(const char *name, struct failure *failure)
{
    const struct command *const command = app_command_named(name);
    if (command)
        return command;
    app_failure_set(failure, STATUS_USAGE,
                    name[0] == '-' ? "the command must come before '%s'" : "unknown command '%s'", name);
    struct guess guess = {.typed = name};
    for (const struct command *const *known = app_commands; *known; known++)
        app_guess_consider(&guess, (*known)->name);
    app_guess_consider(&guess, "--version");
    app_guess_advise(guess, "", failure);
    return NULL;
}

json_t *app_run_job(struct job *job)
{
    const struct command *const command = job->command;
    job->made_folders = json_array();
    job->of_rank = json_object();
    json_t *report = NULL;
    if (app_command_check(command, job))
        report = command->step ? app_run_single_step(job) : command->run(job);
    if (!app_group_settle(app_all_ranks(), &job->failure, true))
        app_job_remove_empty_folders(job);
    app_job_report_run(job, report);
    app_job_stop(job);
    json_decref(job->of_rank);
    json_decref(job->made_folders);
    return report;
}

static void run_and_print(const struct command *command, struct job *job, bool as_json)
{
    app_progress_start(job->progress);
    json_t *const report = app_run_job(job);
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

static void give_help(const char *topic, struct failure *failure)
{
    if (!topic)
        app_print_overview();
    else if (strcmp(topic, "manual") == 0)
        app_print_manual();
    else if (strcmp(topic, "completion") == 0)
        app_print_completion();
    else if (find_command(topic, failure))
        app_print_help(app_command_named(topic));
}

/* Does what the words ask for, and returns the command that they name, if any. */
static const struct command *obey(int count, char *const *words, struct job *job)
{
    if (count < 1) {
        app_failure_set(&job->failure, STATUS_USAGE, "a command is required");
        return NULL;
    }
    if (strcmp(words[0], "--version") == 0) {
        print_version();
        return NULL;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        give_help(count > 1 ? words[1] : NULL, &job->failure);
        return NULL;
    }
    const struct command *const command = find_command(words[0], &job->failure);
    enum request request = REQUEST_HELP;
    if (!command || !app_command_line_parse(command, count - 1, words + 1, job, &request))
        return command;
    if (request == REQUEST_HELP)
        app_print_help(command);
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

int app_main(int argc, char *const *argv, struct host *host)
{
    /* These would kill the program where a failed write should give a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    hold_closed_streams();
    app_json_setup();

    struct progress progress;
    struct job job = {.host = host, .progress = &progress};
    const bool began = app_ranks_begin(&job.failure);
    if (app_rank() > 0 && !freopen("/dev/null", "w", stdout))
        return STATUS_FAILED;
    const struct command *const command = began ? obey(argc - 1, argv + 1, &job) : NULL;

    if (fflush(stdout) != 0 || ferror(stdout))
        app_failure_set(&job.failure, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    if (!app_group_share(app_all_ranks(), &job.failure) && app_rank() == 0) {
        fprintf(stderr, "lattask: %s\n", job.failure.message);
        if (job.failure.status == STATUS_USAGE)
            app_print_usage(command);
    }
    return app_ranks_end((int)job.failure.status);
}
