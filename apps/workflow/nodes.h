/* The nodes of a campaign's graph. */
#ifndef APP_WORKFLOW_NODES_H
#define APP_WORKFLOW_NODES_H

#include "campaign.h"

/* What a node returns to keep its followers from running. Its configuration knows why. */
#define NODE_FAILED LATTASK_ERROR_FILE

/* A node that locks the configuration and finds what is left to do, and one for each item of the plan. */
bool app_add_nodes(struct configuration *configuration, const lattask_cost *costs, lattask_graph *graph);

#endif
