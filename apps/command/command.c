#include "command.h"

#include <string.h>

const struct command *const app_commands[] = {
    &app_info_command,     &app_convert_command, &app_pion_command,
    &app_hadrons_command,  &app_lma_command,     &app_condensate_command,
    &app_eigen_command,    &app_smear_command,   &app_flow_command,
    &app_fix_command,      &app_loops_command,   &app_generate_command,
    &app_run_command,      &app_report_command,  &app_machine_command,
    &app_schedule_command, &app_bench_command,   NULL,
};

const struct command *app_command_named(const char *name)
{
    const struct command *const *command = app_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

bool app_job_refuse_word(struct job *job, const char *noun, const char *word)
{
    const struct operand_words *const words = &job->command->operand_words;
    struct guess guess = {.typed = word};
    for (int i = 0; words->at(i).name; i++)
        app_guess_consider(&guess, words->at(i).name);
    app_failure_set(&job->failure, STATUS_USAGE, "unknown %s '%s'%s", noun, word,
                    words->or_paths ? ", and there is no such file" : "");
    app_guess_advise(guess, "", &job->failure);
    return false;
}

void app_command_add_settings(const struct command *command, struct settings *settings)
{
    for (const struct option_group *const *group = command->groups; *group; group++)
        app_settings_add(settings, *group);
    app_settings_add(settings, &app_overwriting_options);
}

bool app_command_check(const struct command *command, struct job *job)
{
    return (command->always_writes || app_job_check_overwrite_applies(job)) &&
           (!command->check || command->check(job));
}
