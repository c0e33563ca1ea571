/* What makes a command a step: it works on one configuration, which is its job's first operand, and declares
 * the products that it takes and leaves. */
#ifndef APP_STEPS_STEP_KIND_H
#define APP_STEPS_STEP_KIND_H

#include "product.h"

#define EVERY_WARE ((1U << WARE_COUNT) - 1)

enum { MAX_INPUTS = 3 + 2 * MAX_LIST /* an operator and a multigrid set-up for each quark */ };

struct declaration {
    int count;
    struct product_key inputs[MAX_INPUTS];
};

/* What a step is given beside its job. */
struct inputs {
    const char *configuration; /* its name, which may say more than its file's */
    int count;
    struct input each[MAX_INPUTS]; /* as they were declared */

    /* Propagators. Either may be NULL, and the first may lack some. */
    const struct propagators *taken;
    struct product *left; /* to be filled */
};

/* The solves of a step on one configuration: one for each quark, source and variant of it. */
struct tally {
    int64_t all, left; /* the second are those that the job's `earlier` does not spare it */
    bool are_saved;    /* the others, in files from which other steps can have them */
};

struct quark_plan;

/* Each gets a job that has passed its command's checks. What a step does not need is NULL. */
struct step_kind {
    /* A step either measures, and returns its report as a command's `run` does ... */
    json_t *(*run)(struct job *job, struct inputs *inputs);
    /* The job has its lattice, against which this checks the settings. The cost is beyond the inputs that are
     * made beforehand. */
    bool (*estimate)(struct job *job, struct inputs *inputs, lattask_cost *cost);

    /* ... or it leaves a field, and is a watcher of that field's making. */
    struct product_key (*declare_output)(struct job *job);

    /* Appends those that follow FIELD. */
    void (*declare_inputs)(struct job *job, struct declaration *declaration);

    /* A bit for each `enum ware`. */
    unsigned gives, takes;

    bool is_all_to_all; /* and so wants thin tiles on a GPU that is short of memory */

    /* For a step that solves for quarks. */
    void (*plan_quarks)(struct job *job, struct quark_plan *plan);

    /* For a step that extends the job's `earlier`. The job has its lattice. */
    struct tally (*count_solves)(struct job *job, const char *configuration);

    /* Whether the files that its options name suit a field of these extents, as far as their headers show. */
    bool (*check_inputs)(struct job *job, const int dims[4]);

    /* Whether its files may be written, before any work is done for them. */
    bool (*check_outputs)(struct job *job);

    /* Puts computed defaults into a recipe's parameters, and takes out what has no effect. */
    void (*complete_recipe)(struct job *job, json_t *parameters);

    /* The suffix of a file that it takes as its second operand. */
    const char *(*output_suffix)(const struct job *job);
};

#endif
