/* What makes a command a step: it works on one configuration, which is its job's first operand, and declares
 * the products that it takes and leaves. */
#ifndef APP_STEPS_STEP_KIND_H
#define APP_STEPS_STEP_KIND_H

#include "product.h"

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
};

/* The eigenpairs of one step, which a workflow hands to another on the same field. */
struct offered_modes {
    const char *step; /* its name */
    lattask_gauge_read_options reading;
    struct product_key links, pairs;
};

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

    /* Those among them that other steps may ask for, but for the name. */
    struct offered_modes (*offer_modes)(struct job *job);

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
