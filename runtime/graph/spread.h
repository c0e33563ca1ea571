/* A graph whose lattices are spread over ranks.
 *
 * The first rank chooses the nodes as a lone one would. Each of its threads has a line to one thread of every
 * other rank, which runs the same nodes after it. A node thus finds its peers at work whatever the timing.
 *
 * Nodes that share a field would fill its halos in another order on each rank. So those of one job take
 * turns, and so do those that have no job. */
#ifndef LT_RUNTIME_GRAPH_SPREAD_H
#define LT_RUNTIME_GRAPH_SPREAD_H

#include "runtime/graph/graph.h"

/* Lowers a run's width and budget to what suits every rank, and opens its lines. `room` is the most that this
 * rank's fields could take. It waits for all ranks, even with an error pending. */
void lt_spread_prepare(lattask_graph *graph, double room);

/* All the rest are called with the graph's lock. The first two do nothing on one rank. */
bool lt_must_wait_its_turn(const lattask_graph *graph, const struct lt_node *node);
void lt_set_turn(lattask_graph *graph, const struct lt_node *node, bool is_taken);

/* On the first rank: has the others run a node that it has started, or for NULL end their threads on this
 * line. It lets go of the lock meanwhile. */
void lt_announce(lattask_graph *graph, const struct lt_node *node);

/* On the others: waits for that, and until the node is ready here too. `inherited` is the first rank's. */
struct lt_node *lt_await_announcement(lattask_graph *graph, lattask_status *inherited);

#endif
