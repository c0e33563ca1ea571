/* How a configuration's new result gets into the output folder. */
#ifndef APP_WORKFLOW_RESULTS_H
#define APP_WORKFLOW_RESULTS_H

#include "campaign.h"
#include "step.h"

/* Makes the steps' folders, and marks those that write files as unfinished. Returns the steps whose results
 * and files can be kept; the others have failed. */
step_set app_results_prepare(struct configuration *configuration, step_set steps);

/* Gives the job the configuration's folder, and lets it replace its own earlier files. */
void app_results_place(const struct configuration *configuration, struct step_job *job);

/* A new job that is placed so. */
struct step_job *app_results_job(const struct configuration *configuration, const struct step *step);

/* After a job that has given no result. */
void app_results_abandon(const struct configuration *configuration, const struct step_job *job);

/* Adds the provenance, with the job's failure if it has one, and these warnings after the step's own. */
void app_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                       double seconds, const json_t *warnings);

/* Notes a failure that the campaign's stopping has not caused. Where the folder takes no more, it stops. */
void app_results_fail(struct configuration *configuration, step_set steps, const struct failure *failure);

#endif
