/* A workflow file, read and checked: its configurations, and the steps to take on each. */
#ifndef APP_WORKFLOW_READING_WORKFLOW_H
#define APP_WORKFLOW_READING_WORKFLOW_H

#include "base/paths.h"
#include "command/command.h"
#include "step_record.h"
#include "steps/own/kinds.h"
#include "steps/plan.h"

enum {
    MAX_WORKFLOW_STEPS = 10000,
    MAX_CONFIGURATIONS = 100000,
    MAX_CHAINS = 100,
    MAX_RESULTS = 1000000,
    MAX_NAME = 200,
    MAX_FIELD_DEPTH = 64 /* of steps that each start from the one before; a recipe holds all those */
};

#define LATTICE_KEY "lattice" /* of a workflow, and an option of its steps and chains */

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

/* Where a workflow comes from. */
struct origin {
    const char *path;
    bool may_load_code;
};

/* A chain that the run makes, whose files are among the configurations. */
struct listed_chain {
    struct step step; /* that has its options, as those of `generate` */
    size_t first, count;
};

struct workflow {
    const char *path;
    struct destinations destinations;
    const char *scratch;    /* unless NULL, a folder below which all outputs go, with their whole paths */
    json_t *configurations; /* their paths, in order */
    json_t *names;          /* of their results */
    json_t *patterns;       /* that found them, for fnmatch() */
    json_t *fingerprints;   /* by path, of the configurations that were looked at to name them */
    json_t *lattice;        /* the option that gives their extents, as a step has it; NULL for none */
    struct own_kinds kinds; /* of step, beside the commands */
    size_t chain_count;
    struct listed_chain *chains;
    int step_count;
    struct step *steps;
    json_t *numbers;        /* of the steps, by their names */
    struct step_list order; /* each step, and then all that follow from it; none before its modes */
};

/* app_workflow_free() follows every reading. */
bool app_workflow_read(struct workflow *workflow, struct origin origin, struct destinations destinations,
                       struct job *job);
void app_workflow_free(struct workflow *workflow);

/* Before its file is read: the checksum is a stand-in, as large as any and unlike the others'. */
struct subject app_workflow_subject(const struct workflow *workflow, size_t configuration);

/* For free(): a path in the file, as the process would name it. */
char *app_workflow_resolve(const struct workflow *workflow, const char *path);

/* NO_STEP where there is none. */
int app_step_named(const struct workflow *workflow, const char *name);

/* A new array, in the order of the file. */
json_t *app_step_names(const struct workflow *workflow, struct step_list steps);

#endif
