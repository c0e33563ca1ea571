/* How a configuration's new result gets into the output folder. */
#ifndef APP_WORKFLOW_RUNNING_RESULTS_H
#define APP_WORKFLOW_RUNNING_RESULTS_H

#include "campaign.h"
#include "workflow/reading/step.h"

/* Makes the step's folders, and marks it as unfinished if it writes files. Where its result and files cannot
 * be kept, it has failed. */
bool app_results_prepare(struct configuration *configuration, const struct step *step);

/* A new job, which has the configuration's lattice and folder, and may replace its own earlier files. */
struct step_job *app_results_job(const struct configuration *configuration, const struct step *step);

/* After a job that has given no result. */
void app_results_abandon(const struct configuration *configuration, const struct step_job *job);

/* Adds the provenance, with the job's failure if it has one, and the warnings of its inputs among its own. */
void app_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                       double seconds, const json_t *warnings);

/* Notes a failure that the campaign's stopping has not caused. Where the folder takes no more, it stops. */
void app_results_fail(struct configuration *configuration, struct step_list steps,
                      const struct failure *failure);

#endif
