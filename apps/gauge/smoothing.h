/* What `smear` and `flow` share: a field that is smoothed step by step, with a history for the job and for
 * each of its twins. A failure of any is the job's. */
#ifndef APP_GAUGE_SMOOTHING_H
#define APP_GAUGE_SMOOTHING_H

#include "history.h"

extern const struct option_group app_smoothing_options;

struct smoothing {
    struct job *job;
    lattask_field *gauge;
    lattask_smoother *smoother;
    int count;
    struct history *histories; /* the job's own is the first */
};

lattask_precision app_smoothing_precision(const struct job *job);

/* Makes the cost of so many steps that of the whole job. */
bool app_smoothing_estimate(struct job *job, bool is_flow, double steps, lattask_cost *cost);

/* Checks the outputs, and takes the job's input. */
bool app_smoothing_open(struct smoothing *smoothing, struct job *job, bool is_flow, int most_steps);

/* As app_history_reach(). */
bool app_smoothing_reach(struct smoothing *smoothing, int step, double time, bool is_last);

/* Follows every opening. Unless the job has failed, it writes the outputs and returns `report`, with the
 * history added. It takes the report either way. */
json_t *app_smoothing_close(struct smoothing *smoothing, json_t *report);

/* Warns where a step multiplies short waves by more than 1. `advice` names the option to change. */
void app_warn_of_growth(struct job *job, double growth, const char *advice);

#endif
