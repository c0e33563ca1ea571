#include "command.h"

#include <string.h>

const struct command *const lt_commands[] = {
    &lt_info_command,
    &lt_convert_command,
    &lt_pion_command,
    &lt_hadrons_command,
    &lt_smear_command,
    &lt_flow_command,
    &lt_generate_command,
    &lt_run_command,
    &lt_report_command,
    &lt_machine_command,
    &lt_schedule_command,
    &lt_bench_command,
    NULL,
};

const struct command *lt_command_named(const char *name)
{
    const struct command *const *command = lt_commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}
