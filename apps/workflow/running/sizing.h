/* Plans a campaign's work, and finds what that takes on each of its extents. */
#ifndef APP_WORKFLOW_RUNNING_SIZING_H
#define APP_WORKFLOW_RUNNING_SIZING_H

#include "campaign.h"

/* Gives the campaign its plan, and each configuration whose header is read its sizing and its lattice.
 * Extents that the workflow does not suit fail alone, unless there are no others. */
bool app_size_campaign(struct campaign *campaign);

/* What the largest configuration needs, of those that can run. */
double app_least_bytes(const struct campaign *campaign);

/* Frees the plan too. */
void app_sizings_free(struct campaign *campaign);

#endif
