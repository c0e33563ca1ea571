#include "command.h"

#include <string.h>

const struct command *const app_commands[] = {
    &app_info_command,
    &app_convert_command,
    &app_pion_command,
    &app_hadrons_command,
    &app_smear_command,
    &app_flow_command,
    &app_generate_command,
    &app_run_command,
    &app_report_command,
    &app_machine_command,
    &app_schedule_command,
    &app_bench_command,
    NULL,
};

const struct command *app_command_named(const char *name)
{
    const struct command *const *command = app_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
