/* A configuration's results in the output folder: which of them still hold, and how a new one gets there. */
#ifndef LT_APPS_WORKFLOW_RESULTS_H
#define LT_APPS_WORKFLOW_RESULTS_H

#include "campaign.h"
#include "step.h"

/* Sets the configuration's `input`, and what is to do: each step without a result from the same content and
 * the same recipe. A step that has failed with those has failed again. */
bool lt_results_assess(struct configuration *configuration);

/* Gives the job the configuration's folder and those of its outputs, and tries whether its result can be
 * kept. */
bool lt_results_prepare(const struct configuration *configuration, struct step_job *job);

/* Adds the provenance, and the job's failure if it has one. */
void lt_results_store(struct configuration *configuration, struct step_job *job, json_t *report,
                      double seconds);

/* Notes a failure that the campaign's stopping has not caused. Where the folder takes no more, it stops. */
void lt_results_fail(struct configuration *configuration, step_set steps, const struct failure *failure);

#endif
