/* What a workflow knows of one of its steps. */
#ifndef APP_WORKFLOW_READING_STEP_RECORD_H
#define APP_WORKFLOW_READING_STEP_RECORD_H

#include "command/command.h"
#include "steps/plan.h"

/* Another step, as a key such as `from` names it. */
struct mention {
    char *name; /* NULL where the key is missing, or null */
    int line;
};

struct step {
    char *name;
    int line;
    const struct command *command;
    struct mention from_mention, mentions[WARE_COUNT];
    int from;               /* or NO_STEP */
    int givers[WARE_COUNT]; /* likewise */
    unsigned is_asked_for;  /* a bit for each ware that some step takes from it */
    json_t *options;        /* those given, by name: the `text` that a user would type, and the `line` */

    /* Objects with `command`, `parameters` and, for a step that has them, the product recipes of its `from`
     * and of the givers that decide its result. The second leaves out what does not decide what other steps
     * take. */
    json_t *recipe, *product_recipe;
    json_t *warnings; /* that hold on every configuration */
    struct giver as_giver;
};

/* One that has nothing yet but its line. */
struct step app_step_at(int line);

/* Frees what it holds. */
void app_step_clear(const struct step *step);

#endif
