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
    step_set to_do;            /* it makes only the products that these need */
    struct job *job;           /* that makes them; for a step that measures, the step's */
    struct job *const *jobs;   /* by step; NULL where the result is not wanted */
};

/* Gives the item's products and, by step, the reports. False where the job has given nothing. A step may have
 * a report and a failure too, and a watcher may have failed by itself. */
bool app_work_do(const struct work *work, json_t *reports[]);

/* Frees what is left of an item's products. */
void app_work_release(const struct plan *plan, int item, struct product *products);

/* Each item's cost, from a job on the lattice for every step. Where it is false, one of those has failed. */
bool app_plan_estimate(const struct plan *plan, struct job *const jobs[], lattask_cost *costs);

#endif
