/* The work on one configuration as a graph, in which what steps share is there once. */
#ifndef APP_WORKFLOW_PLAN_H
#define APP_WORKFLOW_PLAN_H

#include "workflow.h"

enum item_kind {
    ITEM_CLAIM, /* locks the configuration, and finds what is left to do; all the others follow it */
    ITEM_READ,
    ITEM_LINKS, /* that several steps use */
    ITEM_STEPS, /* one, or twins */
};

struct item {
    enum item_kind kind;
    int step;        /* whose settings describe it */
    step_set steps;  /* whose results it gives */
    step_set serves; /* those, and all that need it */
    lattask_staggered_options links;
    int after_count;
    int after[2 + MAX_LIST]; /* the claim, the item that gives its field, and those that give its links */
};

enum { AFTER_FIELD = 1, AFTER_LINKS = 2 };

struct plan {
    int count;
    struct item *items; /* each after those that it follows; for free() */
};

void app_plan_make(struct plan *plan, const struct workflow *workflow, const struct job *whole);

/* Each item's cost on a lattice. Fails, with a line of the workflow, where a step does not suit it. */
bool app_plan_estimate(const struct plan *plan, const struct workflow *workflow, const struct job *whole,
                       lattask_lattice *lattice, lattask_cost *costs, struct failure *failure);

/* Lists the links that the item shares, without the links themselves. */
void app_plan_supply(const struct plan *plan, const struct item *item, struct supply *supply);

#endif
