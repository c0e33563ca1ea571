/* Measures the pion's correlators, but for those that the job's `earlier` has. */
#ifndef APP_STEPS_QUARKS_PION_RUN_H
#define APP_STEPS_QUARKS_PION_RUN_H

#include "steps/step_kind.h"

/* As a `step_kind`'s. */
json_t *app_pion_run(struct job *job, struct inputs *inputs);
struct tally app_pion_count_solves(struct job *job, const char *configuration);

#endif
