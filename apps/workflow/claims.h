/* A configuration's part of a campaign's graph. */
#ifndef APP_WORKFLOW_CLAIMS_H
#define APP_WORKFLOW_CLAIMS_H

#include "campaign.h"

/* A node that locks the configuration and finds what is left to do, and one for each item of the plan. */
bool app_add_nodes(struct configuration *configuration, const lattask_cost *costs, lattask_graph *graph);

#endif
