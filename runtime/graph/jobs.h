/* Where a graph's jobs run. All is called with the graph's lock.
 *
 * The primary pool, which is the GPUs or else the cores, begins jobs in order. Each gets a single worker
 * where enough others can keep the rest busy, and several where memory or the jobs run short. Beside GPUs,
 * cores take the jobs that they can finish while the GPUs have other work, and that one GPU could hold. Once
 * no job waits, the GPUs take over what the cores have left. Times start from the cost model's, and follow
 * those of the jobs that have ended. */
#ifndef LT_RUNTIME_GRAPH_JOBS_H
#define LT_RUNTIME_GRAPH_JOBS_H

#include "runtime/graph/graph.h"

/* At the start of a run, once it has its width and budget. `core_bytes` is as in the options. */
void lt_jobs_open(lattask_graph *graph, double core_bytes);

static inline bool lt_jobs_wait(const lattask_graph *graph)
{
    return graph->run.first_unbegun < graph->job_count;
}

static inline bool lt_is_aside(const lattask_graph *graph, const struct lt_job *job)
{
    return job != NULL && job->pool == &graph->run.aside;
}

/* Whether it runs as many nodes as its workers deserve, while other jobs wait. */
bool lt_job_is_full(const lattask_graph *graph, const struct lt_job *job);

/* In the primary pool. */
void lt_job_begin(lattask_graph *graph, struct lt_job *job);

/* Begins one on cores beside the GPUs, or returns NULL. None of its nodes has to wait for another job's. */
struct lt_job *lt_job_begin_aside(lattask_graph *graph);

/* Once all its nodes have ended. */
void lt_job_end(lattask_graph *graph, struct lt_job *job);

/* Hands the cores' jobs to the GPUs, if that is due and the budget has room. */
void lt_jobs_take_over(lattask_graph *graph);

#endif
