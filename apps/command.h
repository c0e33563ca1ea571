/* What a command is. A new one is a `struct command` in a file of its own, and a line in main.c's list. */
#ifndef LT_APPS_COMMAND_H
#define LT_APPS_COMMAND_H

#include "job.h"

enum { MAX_GROUPS = 5 };

struct command {
    const char *name;
    const char *summary;     /* one line */
    const char *description; /* for its own help, in lines that end with a newline */
    const char *example;     /* the words after its name */
    const char *operands;    /* as help shows them; NULL for none */
    int fewest_operands, most_operands;
    const struct option_group *groups[MAX_GROUPS + 1]; /* beside those of every command; ends with NULL */

    /* Returns the report, or NULL after a failure. A report may come with a failure too, where it is worth
     * having. The job has started wherever there is a report. */
    json_t *(*run)(struct job *job);

    void (*print_table)(const json_t *report);
    void (*print_operands_help)(void); /* may be NULL */
};

extern const struct command lt_info_command;
extern const struct command lt_convert_command;
extern const struct command lt_pion_command;
extern const struct command lt_smear_command;
extern const struct command lt_flow_command;
extern const struct command lt_generate_command;
extern const struct command lt_bench_command;

#endif
