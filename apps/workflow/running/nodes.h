/* The nodes of a campaign's graph that do the plan's work. */
#ifndef APP_WORKFLOW_RUNNING_NODES_H
#define APP_WORKFLOW_RUNNING_NODES_H

#include "campaign.h"

/* What a node returns to keep its followers from running. Its configuration knows why. */
#define NODE_FAILED LATTASK_ERROR_FILE

/* A node's `run` and `release`, whose context is a piece. */
lattask_status app_piece_run(void *context);
void app_piece_release(void *context);

/* Whether the steps that are to do need its work. */
bool app_piece_is_needed(const struct piece *piece);

#endif
