/* A workflow file, read and checked: its configurations, and the steps to take on each. */
#ifndef APP_WORKFLOW_WORKFLOW_H
#define APP_WORKFLOW_WORKFLOW_H

#include "cli/command.h"
#include "cli/paths.h"
#include "steps/plan.h"

enum { MAX_CONFIGURATIONS = 100000, MAX_RESULTS = 1000000, MAX_NAME = 200 };

#define MODES_KEY "eigenvectors" /* of a step, and of its recipe */

struct step {
    char *name;
    int line;
    const struct command *command;
    int from;        /* or NO_STEP */
    int modes_from;  /* the step whose eigenvectors it takes, or NO_STEP */
    json_t *options; /* those given, by name: the `text` that a user would type, and the `line` */

    /* Objects with `command`, `parameters` and, for a step that has them, the product recipes of its `from`
     * and its `eigenvectors`. The second leaves out what does not decide the field or the eigenpairs. */
    json_t *recipe, *product_recipe;
    json_t *warnings;           /* that hold on every configuration */
    struct offered_modes offer; /* if it finds any */
};

/* A configuration, as far as a step's options may depend on it. */
struct subject {
    const char *path;
    const char *name;  /* of its results */
    uint32_t checksum; /* of its file */
};

/* What the run itself writes. Each may be NULL. */
struct destinations {
    const char *folder, *graph, *trace;
};

struct workflow {
    const char *path;
    struct destinations destinations;
    json_t *configurations; /* their paths, in order */
    json_t *names;          /* of their results */
    json_t *patterns;       /* that found them, for fnmatch() */
    json_t *fingerprints;   /* by path, of the configurations that were looked at to name them */
    json_t *lattice;        /* the option that gives their extents, as a step has it; NULL for none */
    int step_count;
    struct step steps[MAX_WORKFLOW_STEPS];
    int order[MAX_WORKFLOW_STEPS]; /* each step, and then all that follow from it; none before its modes */
};

/* app_workflow_free() follows every reading. */
bool app_workflow_read(struct workflow *workflow, const char *path, struct destinations destinations,
                       struct job *job);
void app_workflow_free(struct workflow *workflow);

/* Before its file is read: the checksum is a stand-in, as large as any and unlike the others'. */
struct subject app_workflow_subject(const struct workflow *workflow, size_t configuration);

/* For free(): a path in the file, as the process would name it. */
char *app_workflow_resolve(const struct workflow *workflow, const char *path);

/* NO_STEP where there is none. */
int app_step_named(const struct workflow *workflow, const char *name);

step_set app_all_steps(const struct workflow *workflow);

/* A new array. */
json_t *app_step_names(const struct workflow *workflow, step_set steps);

#endif
