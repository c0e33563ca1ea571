/* The files that steps read beside their configurations, such as eigenvectors. */
#ifndef APP_WORKFLOW_RUNNING_INPUTS_H
#define APP_WORKFLOW_RUNNING_INPUTS_H

#include "campaign.h"

/* Whether the step's files suit the configuration, as far as their headers show. */
bool app_inputs_check(const struct configuration *configuration, const struct step *step,
                      struct failure *failure);

/* To estimate the step on these extents: the configuration that has the largest such files, or any. */
struct subject app_inputs_largest(const struct campaign *campaign, const struct step *step,
                                  const int dims[4]);

#endif
