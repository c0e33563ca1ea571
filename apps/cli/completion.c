/* The script that completes commands, options and their values in bash. */
#include "command_line.h"
#include "help.h"

#include <string.h>

static const char script_start[] =
    "# Completion for lattask in bash, from `lattask help completion`.\n"
    "_lattask() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words='' paths=''\n"
    "    # Bash makes three words of --name=value.\n"
    "    if [[ $word == = ]]; then\n"
    "        word=''\n"
    "    elif [[ $before == = ]]; then\n"
    "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    case \"${COMP_WORDS[1]} $before $word\" in\n";

static const char script_end[] =
    "    esac\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "    if [[ $paths ]]; then\n"
    "        compopt -o filenames 2>/dev/null\n"
    "        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -A \"$paths\" -- \"$word\")\n"
    "    fi\n"
    "}\n"
    "complete -F _lattask lattask\n";

static void print_value_case(const struct command *command, const struct option_spec *option)
{
    printf("    '%s --%s '*) ", command->name, option->name);
    if (option->choices) {
        fputs("words='", stdout);
        for (const char *const *choice = option->choices; *choice; choice++)
            printf("%s ", *choice);
        fputs("' ", stdout);
    } else if (option->type == OPTION_TEXT) {
        printf("paths='%s' ", strcmp(option->placeholder, "DIR") == 0 ? "directory" : "file");
    }
    puts(";;");
}

static void print_cases(const struct command *command)
{
    const struct group_list groups = app_command_line_groups(command);
    for (const struct option_group *const *group = groups.each; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            if (option->type != OPTION_FLAG)
                print_value_case(command, option);

    printf("    '%s '*' %s'*) words='", command->name, command->operands ? "-" : "");
    for (const struct option_group *const *group = groups.each; *group; group++)
        for (const struct option_spec *option = (*group)->options; option->name; option++)
            printf("--%s ", option->name);
    puts("' ;;");

    const struct operand_words *const words = &command->operand_words;
    if (words->at) {
        printf("    '%s '*) words='", command->name);
        for (int i = 0; words->at(i).name; i++)
            printf("%s ", words->at(i).name);
        puts(words->or_paths ? "' paths='file' ;;" : "' ;;");
    } else if (command->operands) {
        printf("    '%s '*) paths='file' ;;\n", command->name);
    }
}

static void print_commands_case(const char *pattern, const char *other_words)
{
    printf("    %s) words='", pattern);
    for (const struct command *const *command = app_commands; *command; command++)
        printf("%s ", (*command)->name);
    printf("%s' ;;\n", other_words);
}

void app_print_completion(void)
{
    fputs(script_start, stdout);
    print_commands_case("\"$word ${COMP_WORDS[0]} $word\"", "help --help --version");
    print_commands_case("'help help '*", "manual completion");
    for (const struct command *const *command = app_commands; *command; command++)
        print_cases(*command);
    fputs(script_end, stdout);
}
