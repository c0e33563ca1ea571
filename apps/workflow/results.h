/* A configuration's results in the output folder: which of them still hold, and how a new one gets there. */
#ifndef APP_WORKFLOW_RESULTS_H
#define APP_WORKFLOW_RESULTS_H

#include "campaign.h"
#include "step.h"

/* Sets the configuration's `input`, and what is to do: each step without a result from the same content and
 * the same recipe, or without its files. A step that has failed with those has failed again. */
void app_results_assess(struct configuration *configuration);

/* Makes the steps' folders, and marks those that write files as unfinished. Returns the steps whose results
 * and files can be kept; the others have failed. */
step_set app_results_prepare(struct configuration *configuration, step_set steps);

/* Gives the job the configuration's folder, and lets it replace its own earlier files. */
void app_results_place(const struct configuration *configuration, struct step_job *job);

/* After a job that has given no result. */
void app_results_abandon(const struct configuration *configuration, const struct step_job *job);

/* Adds the provenance, and the job's failure if it has one. */
void app_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                       double seconds);

/* Notes a failure that the campaign's stopping has not caused. Where the folder takes no more, it stops. */
void app_results_fail(struct configuration *configuration, step_set steps, const struct failure *failure);

#endif
