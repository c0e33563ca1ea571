/* One node, from its start to its release. All is called with the graph's lock. */
#ifndef LT_RUNTIME_GRAPH_NODE_H
#define LT_RUNTIME_GRAPH_NODE_H

#include "runtime/graph/graph.h"

/* Whether all that it follows have ended. `inherited` gets their first failure. */
bool lt_node_is_ready(const lattask_graph *graph, const struct lt_node *node, lattask_status *inherited);

/* What it holds of the budget for its followers. */
int64_t lt_kept_by(const struct lt_node *node);

/* Runs a node that has been started unless its status is a failure, and releases what no other needs. It lets
 * go of the lock meanwhile. */
void lt_node_run(lattask_graph *graph, struct lt_node *node);

#endif
