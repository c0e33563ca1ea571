/* What the makings of smeared and of flowed fields share: a field that is smoothed step by step, with a
 * history for each watcher and a copy for each order. */
#ifndef APP_STEPS_GAUGE_SMOOTHING_H
#define APP_STEPS_GAUGE_SMOOTHING_H

#include "history.h"
#include "steps/product.h"

extern const struct option_group app_smoothing_options;

struct smoothing {
    const struct making *making;
    bool is_flow;
    lattask_field *gauge;
    lattask_smoother *smoother;
    struct history *histories; /* by watcher */
};

lattask_precision app_smoothing_precision(const struct job *job);

/* The greatest length among the orders, and the watchers that have not failed; -1 where none is left. */
int app_smoothing_length(const struct making *making);

/* Makes the cost of the smoother's steps that of the whole making, without its histories. */
bool app_smoothing_estimate(const struct making *making, lattask_cost *cost);

/* Takes the source. */
bool app_smoothing_open(struct smoothing *smoothing, const struct making *making, bool is_flow);

/* Serves the watchers and orders with the field at that point. In a smearing each ends at its length, and
 * all end at the last point. False where there is no reason to go on. */
bool app_smoothing_reach(struct smoothing *smoothing, const lattask_flow_point *point);

/* Follows every opening. It fills the orders that are left, and gives each watcher that has come to its end a
 * report with the members of `settings`, which it takes. */
bool app_smoothing_close(struct smoothing *smoothing, json_t *settings);

/* Warns where a step multiplies short waves by more than 1. `advice` names the option to change. */
void app_warn_of_growth(struct job *job, double growth, const char *advice);

#endif
