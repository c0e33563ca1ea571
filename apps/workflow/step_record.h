/* What a workflow knows of one of its steps. */
#ifndef APP_WORKFLOW_STEP_RECORD_H
#define APP_WORKFLOW_STEP_RECORD_H

#include "cli/command.h"
#include "steps/plan.h"

#define MODES_KEY "eigenvectors" /* of a step, and of its recipe */

/* Another step, as a key such as `from` names it. */
struct mention {
    char *name; /* NULL where the key is missing, or null */
    int line;
};

struct step {
    char *name;
    int line;
    const struct command *command;
    struct mention from_mention, modes_mention;
    int from;        /* or NO_STEP */
    int modes_from;  /* the step whose eigenvectors it takes, or NO_STEP */
    json_t *options; /* those given, by name: the `text` that a user would type, and the `line` */

    /* Objects with `command`, `parameters` and, for a step that has them, the product recipes of its `from`
     * and its `eigenvectors`. The second leaves out what does not decide the field or the eigenpairs. */
    json_t *recipe, *product_recipe;
    json_t *warnings;           /* that hold on every configuration */
    struct offered_modes offer; /* if it finds any */
};

/* Frees what it holds. */
void app_step_clear(const struct step *step);

#endif
