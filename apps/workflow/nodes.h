/* What the nodes of a campaign's graph do. */
#ifndef APP_WORKFLOW_NODES_H
#define APP_WORKFLOW_NODES_H

#include "campaign.h"

/* What a node returns to keep its followers from running. Its configuration knows why. */
#define NODE_FAILED LATTASK_ERROR_FILE

/* Lock a configuration, which is their context, and find what is left to do; and unlock it. */
lattask_status app_claim_run(void *context);
void app_claim_release(void *context);

/* Their context is a piece. */
lattask_status app_piece_run(void *context);
void app_piece_release(void *context);

#endif
