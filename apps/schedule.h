/* What `smear` and `flow` share: a field that is smoothed step by step, with a history for the job and for
 * each of its twins. A failure of any is the job's. */
#ifndef LT_APPS_SCHEDULE_H
#define LT_APPS_SCHEDULE_H

#include "history.h"

extern const struct option_group lt_schedule_options;

struct schedule {
    struct job *job;
    lattask_field *gauge;
    lattask_smoother *smoother;
    int count;
    struct history *histories; /* the job's own is the first */
};

lattask_precision lt_schedule_precision(const struct job *job);

/* Makes the cost of so many steps that of the whole job. */
bool lt_schedule_estimate(struct job *job, bool is_flow, double steps, lattask_cost *cost);

/* Checks the outputs, and takes the job's input. */
bool lt_schedule_open(struct schedule *schedule, struct job *job, bool is_flow);

/* As lt_history_reach(). */
bool lt_schedule_reach(struct schedule *schedule, int step, double time, bool is_last);

/* Follows every opening. Unless the job has failed, it writes the outputs and returns `report`, with the
 * history added. It takes the report either way. */
json_t *lt_schedule_close(struct schedule *schedule, json_t *report);

/* Warns where a step multiplies short waves by more than 1. `advice` names the option to change. */
void lt_warn_of_growth(struct job *job, double growth, const char *advice);

#endif
