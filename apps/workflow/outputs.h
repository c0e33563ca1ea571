/* The files that a step writes beside its result. They are all in one folder. */
#ifndef APP_WORKFLOW_OUTPUTS_H
#define APP_WORKFLOW_OUTPUTS_H

#include "step.h"

/* Whether the job writes any. */
bool app_outputs_exist(const struct step_job *job);

/* Makes their folder, and tries whether they can be written. */
bool app_outputs_prepare(struct step_job *job);

/* A new array, with the `name` and `bytes` of each that the job has written. */
json_t *app_outputs_list(const struct step_job *job);

/* Whether such a list still holds. */
bool app_outputs_are_there(const struct step_job *job, const json_t *list);

/* Warns once for each step whose files' names end in another format than they will have. */
void app_outputs_warn_of_endings(const struct workflow *workflow, const struct job *whole);

#endif
