/* A generator's update, where that is a trajectory. */
#ifndef APP_STEPS_CHAIN_HMC_MOVING_H
#define APP_STEPS_CHAIN_HMC_MOVING_H

#include "steps/chain/generator.h"

/* Waits for the next trajectory, and shows it. One that is new joins the history in memory. After a failure
 * or a stop, the field is as it was. */
bool app_generator_move(struct generator *generator);

#endif
