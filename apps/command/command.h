/* What a command is. A new one is a `struct command` in a file of its own, and a line in command.c's list. */
#ifndef APP_COMMAND_COMMAND_H
#define APP_COMMAND_COMMAND_H

#include "outputs.h"

enum { MAX_GROUPS = 6 };

struct operand_word {
    const char *name, *meaning;
};

/* Where a command's operands are words from a list. */
struct operand_words {
    const char *title;
    struct operand_word (*at)(int index); /* the one past the last has no name */
    bool or_paths;
};

struct command {
    const char *name;
    const char *summary;     /* one line */
    const char *description; /* for its own help, in lines that end with a newline */
    const char *example;     /* the words after its name */
    const char *operands;    /* as help shows them; NULL for none */
    int fewest_operands, most_operands;
    struct operand_words operand_words;                /* all zero for paths */
    bool always_writes;                                /* files, whatever its options say */
    bool starts_no_workers;                            /* and so takes no options of placement */
    const struct option_group *groups[MAX_GROUPS + 1]; /* beside those of every command; ends with NULL */

    /* Finds wrong usage that the option tables cannot, and warns of doubtful settings. May be NULL. */
    bool (*check)(struct job *job);

    /* Returns the report, or NULL after a failure. A report may come with a failure too, where it is worth
     * having. */
    json_t *(*run)(struct job *job);
    const struct step_kind *step; /* in place of `run`, for a command that is a step of workflows too */

    void (*print_table)(const json_t *report);
};

extern const struct command *const app_commands[]; /* ends with NULL */

/* NULL where there is none. */
const struct command *app_command_named(const char *name);

/* Wrong usage: the word is not among the command's `operand_words`, which are each a `noun`. It is false. */
bool app_job_refuse_word(struct job *job, const char *noun, const char *word);

/* Adds the options that it has as a step, too. */
void app_command_add_settings(const struct command *command, struct settings *settings);

/* Its own `check`, and what all commands have in common. */
bool app_command_check(const struct command *command, struct job *job);

extern const struct command app_info_command;
extern const struct command app_convert_command;
extern const struct command app_pion_command;
extern const struct command app_hadrons_command;
extern const struct command app_lma_command;
extern const struct command app_condensate_command;
extern const struct command app_eigen_command;
extern const struct command app_smear_command;
extern const struct command app_flow_command;
extern const struct command app_fix_command;
extern const struct command app_loops_command;
extern const struct command app_generate_command;
extern const struct command app_run_command;
extern const struct command app_report_command;
extern const struct command app_machine_command;
extern const struct command app_schedule_command;
extern const struct command app_bench_command;

/* The last of run's, which say how the work is done, and not where it goes. */
extern const struct option_group app_workflow_options;

#endif
