/* The layout of a campaign's graph: each configuration's nodes, and before them that which provides its file.
 */
#ifndef APP_WORKFLOW_RUNNING_CLAIMS_H
#define APP_WORKFLOW_RUNNING_CLAIMS_H

#include "campaign.h"

/* A node that locks the configuration and finds what is left to do, and one for each item of the plan. They
 * follow the node `*provider`, unless that is NULL. */
bool app_add_nodes(struct configuration *configuration, const lattask_cost *costs, const int *provider,
                   lattask_graph *graph);

/* For all that this job has yet to try, or has found with other jobs. */
bool app_add_all_nodes(struct campaign *campaign, lattask_graph *graph);

#endif
