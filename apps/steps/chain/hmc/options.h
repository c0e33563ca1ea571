/* The options that choose a chain's action, and those of hybrid Monte Carlo. */
#ifndef APP_STEPS_CHAIN_HMC_OPTIONS_H
#define APP_STEPS_CHAIN_HMC_OPTIONS_H

#include "dynamics.h"

extern const struct option_group app_chain_action_options, app_hmc_options;

/* Wrong usage among them, that their tables cannot find. */
bool app_dynamics_check(struct job *job, int thermalization);

/* For free(), and NULL for the Wilson action, which has a heat bath. It is yet to be planned. */
struct dynamics *app_dynamics_of(const struct job *job, const lattask_chain_options *chain);

/* A new object with all that decides bits, under the options' names. Regulator masses that are left to
 * lattask are there once it is planned. */
json_t *app_dynamics_settings(const struct dynamics *dynamics);

#endif
