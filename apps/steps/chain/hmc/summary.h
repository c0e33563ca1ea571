/* What reports say of a chain's trajectories. */
#ifndef APP_STEPS_CHAIN_HMC_SUMMARY_H
#define APP_STEPS_CHAIN_HMC_SUMMARY_H

#include "trajectories.h"

/* A new object with the arrays `plaquette`, `delta_h`, `accepted` and `steps`, from this index on. */
json_t *app_describe_trajectories(const struct trajectories *trajectories, int first);

/* Gives a report the number of all `trajectories`, and for those after thermalization their `steps`,
 * `acceptance`, and the estimates `exp_minus_delta_h` and `plaquette`. */
void app_report_equilibrium(json_t *report, const struct trajectories *trajectories, int thermalization);

/* NULL, or what those figures should make a user look into. */
const char *app_equilibrium_warning(const json_t *report, int thermalization);

/* For a terminal: those figures, and the report's `pseudofermions`. */
void app_print_dynamics(const json_t *report);

#endif
