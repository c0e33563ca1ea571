#include "runtime/graph/spread.h"

#include "runtime/base/error.h"
#include "runtime/graph/node.h"

#include <math.h>

struct announcement {
    int node; /* or -1 */
    lattask_status inherited;
};

/* A thread cannot wait for the others' freed fields to go (backlog.h), so there must be room for those: up to
 * twice as much as for the live ones. */
static const double share_for_live_fields = 1.0 / 3;

/* Ranks whose tiles differ in size need more or less in proportion, so they compare budgets in units of their
 * least. */
void lt_spread_prepare(lattask_graph *graph, double room)
{
    struct lt_ranks *ranks = &graph->runtime->ranks;
    struct lt_graph_run *run = &graph->run;
    const double least = fmax(1, (double)run->least), usable = share_for_live_fields * room;
    const bool is_nested = lt_is_nested(graph); /* other lines are taken */
    run->width = (int)lt_least(ranks, graph->job_count == 0 || is_nested || least > usable ? 1 : run->width);
    const double budget = least * lt_least(ranks, fmin((double)run->budget, usable) / least);
    run->budget = (int64_t)fmax((double)run->least, budget);
    lt_open_lines(ranks, run->width);
}

bool lt_must_wait_its_turn(const lattask_graph *graph, const struct lt_node *node)
{
    const struct lt_job *job = lt_job_of(graph, node);
    return job != NULL ? job->turn_is_taken : graph->run.turn_is_taken;
}

void lt_set_turn(lattask_graph *graph, const struct lt_node *node, bool is_taken)
{
    struct lt_job *job = lt_job_of(graph, node);
    *(job != NULL ? &job->turn_is_taken : &graph->run.turn_is_taken) = is_taken && lt_is_spread(graph);
}

static void pass_on(lattask_graph *graph, struct announcement *announcement)
{
    (void)pthread_mutex_unlock(&graph->lock);
    lt_follow_first(&graph->runtime->ranks, announcement, sizeof *announcement);
    (void)pthread_mutex_lock(&graph->lock);
}

void lt_announce(lattask_graph *graph, const struct lt_node *node)
{
    if (lt_is_spread(graph))
        pass_on(graph, &(struct announcement){node != NULL ? (int)(node - graph->nodes) : -1,
                                              node != NULL ? node->status : LATTASK_OK});
}

/* What the node waits for here has ended on the first rank, and so needs no other rank any more. */
struct lt_node *lt_await_announcement(lattask_graph *graph, lattask_status *inherited)
{
    struct announcement announcement = {0};
    pass_on(graph, &announcement);
    if (announcement.node < 0)
        return NULL;
    struct lt_node *node = &graph->nodes[announcement.node];
    while (lt_must_wait_its_turn(graph, node) || !lt_node_is_ready(graph, node, inherited))
        (void)pthread_cond_wait(&graph->changed, &graph->lock);
    *inherited = announcement.inherited;
    return node;
}
