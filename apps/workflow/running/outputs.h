/* The files that a step writes beside its result. They are all in one folder. */
#ifndef APP_WORKFLOW_RUNNING_OUTPUTS_H
#define APP_WORKFLOW_RUNNING_OUTPUTS_H

#include "workflow/reading/step.h"

/* Whether the job writes any. */
bool app_outputs_exist(const struct step_job *job);

/* Makes their folder, and tries whether they can be written. */
bool app_outputs_prepare(struct step_job *job);

/* A new array, with the fingerprint of each that the job has written. */
json_t *app_outputs_list(const struct step_job *job);

/* Whether such a list still holds, or with `by_size` its sizes do. */
bool app_outputs_are_there(const struct step_job *job, const json_t *list, bool by_size,
                           const _Atomic bool *stopping);

/* Leaves in it only those that do. */
void app_outputs_drop_missing(const struct step_job *job, json_t *list, bool by_size,
                              const _Atomic bool *stopping);

/* Takes the files that have a list's sizes for the job's own, and completes their fingerprints in it. False
 * where one of them has not been read. */
bool app_outputs_adopt(const struct step_job *job, json_t *list, const _Atomic bool *stopping);

/* Warns once for each step whose files' names end in another format than they will have. */
void app_outputs_warn_of_endings(const struct workflow *workflow, const struct job *whole);

#endif
