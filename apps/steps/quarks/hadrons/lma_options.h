/* The options of `lattask lma`: those of `lattask hadrons` that suit an all-to-all correlator. */
#ifndef APP_STEPS_QUARKS_HADRONS_LMA_OPTIONS_H
#define APP_STEPS_QUARKS_HADRONS_LMA_OPTIONS_H

#include "options.h"

extern const struct option_group app_lma_options;
extern const struct hadron_table app_lma_table;

/* Finds wrong usage, in a plan that has its quarks and channels. */
bool app_lma_check(struct job *job, const struct hadron_plan *plan);

#endif
