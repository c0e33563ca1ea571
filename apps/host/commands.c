/* Describes the commands to a host, from the tables that help is printed from. */
#include "host.h"

#include "cli/command_line.h"
#include "text.h"

static json_t *describe_option(const struct option_spec *option, const struct option_group *group)
{
    static const char *const types[] = {[OPTION_FLAG] = "flag",
                                        [OPTION_INTEGER] = "integer",
                                        [OPTION_REAL] = "real",
                                        [OPTION_CHOICE] = "choice",
                                        [OPTION_TEXT] = "text"};
    const char separator[] = {option->separator, '\0'},
               between_tuples[] = {app_tuple_separator(option), '\0'};
    json_t *const choices = json_array();
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        json_array_append_new(choices, json_string(*choice));
    return json_pack("{s:s, s:s, s:s, s:s?, s:s?, s:o, s:s, s:s}", "group", group->title, "help",
                     option->help, "type", types[option->type], "placeholder", option->placeholder, "default",
                     option->fallback, "choices", choices, "separator", separator, "tuple_separator",
                     between_tuples);
}

static json_t *describe_command(const struct command *command)
{
    json_t *const options = json_object();
    const struct group_list groups = app_command_line_groups(command);
    for (const struct option_group *const *group = groups.each; *group; group++)
        for (const struct option_spec *option = (*group)->options;
             *group != &app_printing_options && option->name; option++)
            json_object_set_new(options, option->name, describe_option(option, *group));
    return json_pack("{s:s, s:o}", "description", command->description, "options", options);
}

char *lattask_host_commands(void)
{
    app_json_setup();
    json_t *const commands = json_object();
    for (const struct command *const *command = app_commands; *command; command++)
        json_object_set_new(commands, (*command)->name, describe_command(*command));
    return app_host_text(commands);
}
