/* Does a plan's items, or estimates them. A single command and a campaign's nodes both work through this. */
#ifndef APP_STEPS_WORK_H
#define APP_STEPS_WORK_H

#include "plan.h"

/* What an item is given on one configuration. */
struct work {
    const struct plan *plan;
    int item;
    const char *configuration; /* its name */
    struct product *products;  /* by their numbers; those of the items that it follows are there */
    const bool *to_do; /* by step; it makes only the products that these need, or with NULL that any does */
    struct job *job;   /* that makes them; for a step that measures, the step's */
    struct job *const *jobs; /* for each of the item's steps; NULL where the result is not wanted */
};

/* Gives the item's products and, for each of its steps, the report. False where the job has given nothing. A
 * step may have a report and a failure too, and a watcher may have failed by itself. */
bool app_work_do(const struct work *work, json_t *reports[]);

/* Frees what is left of an item's products. */
void app_work_release(const struct plan *plan, int item, struct product *products);

/* Jobs are large, so an estimate borrows each only for a moment. They have the lattice. */
struct job_lender {
    struct job *(*lend)(void *context, int step);
    void (*take_back)(void *context, struct job *job); /* may be NULL */
    void *context;
};

/* Each item's cost. Where it is false, one of the jobs has failed. */
bool app_plan_estimate(const struct plan *plan, struct job_lender lender, lattask_cost *costs);

#endif
