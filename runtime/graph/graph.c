#include "runtime/graph/graph.h"

#include "runtime/base/error.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* That even a node without work takes, so that those of unknown length weigh alike. */
static const double least_seconds = 1e-6;

lattask_status lattask_graph_create(lattask_runtime *runtime, lattask_graph **graph)
{
    if (!LT_GIVEN(graph))
        return lt_finish();
    *graph = LT_GIVEN(runtime) ? lt_allocate(1, sizeof **graph, "a graph") : NULL;
    if (*graph != NULL)
        **graph =
            (lattask_graph){runtime, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
                            .jobs_changed = PTHREAD_COND_INITIALIZER};
    return lt_finish();
}

void lattask_graph_free(lattask_graph *graph)
{
    if (graph == NULL)
        return;
    for (int i = 0; i < graph->count; i++) {
        free((void *)graph->nodes[i].given.after);
        free((void *)graph->nodes[i].given.name);
    }
    for (int i = 0; i < graph->job_count; i++)
        free((void *)graph->jobs[i].given.name);
    free(graph->nodes);
    free(graph->jobs);
    free(graph);
}

static bool check_node(const lattask_graph *graph, const lattask_node *node)
{
    const double most_bytes = 1e15;
    if (!LT_REQUIRE(node->run != NULL, "the node has no function to run") ||
        !LT_REQUIRE(node->after_count == 0 || (node->after_count > 0 && node->after != NULL),
                    "after_count is %d, but `after` cannot hold that many", node->after_count))
        return false;
    for (int i = 0; i < node->after_count; i++)
        LT_REQUIRE(node->after[i] >= 0 && node->after[i] < graph->count, "there is no node %d to follow",
                   node->after[i]);
    LT_REQUIRE(node->job >= LATTASK_NO_JOB && node->job < graph->job_count, "there is no job %d", node->job);
    return lt_ok() && lt_require_range("seconds", node->seconds, 0, 1e15) &&
           lt_require_range("bytes", node->bytes, 0, most_bytes) &&
           lt_require_range("kept_bytes", node->kept_bytes, 0, node->bytes);
}

/* Returns the list, which has room for one more unless that has failed. */
static void *with_room(void *list, size_t size, int count, int *room)
{
    if (count < *room)
        return list;
    const size_t more = 2 * (size_t)*room + 16;
    void *longer = more <= INT_MAX ? reallocarray(list, more, size) : NULL;
    if (longer == NULL) {
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a graph of %zu nodes", more);
        return list;
    }
    *room = (int)more;
    return longer;
}

static char *copy_name(const char *name)
{
    char *copy = name != NULL ? lt_allocate(strlen(name) + 1, 1, "a name") : NULL;
    return copy != NULL ? memcpy(copy, name, strlen(name) + 1) : NULL;
}

lattask_status lattask_graph_add_job(lattask_graph *graph, const lattask_job *job, int *number)
{
    lattask_job given = LATTASK_JOB;
    if (!LT_GIVEN(graph) || !LT_GIVEN(job) || !LT_GIVEN(number) || !lt_take_options(&given, job) ||
        !lt_require_cut(given.dims, given.tiles))
        return lt_finish();
    graph->jobs = with_room(graph->jobs, sizeof *graph->jobs, graph->job_count, &graph->job_room);
    given.name = lt_ok() ? copy_name(given.name) : NULL;
    if (lt_ok()) {
        *number = graph->job_count++;
        graph->jobs[*number] = (struct lt_job){.given = given};
    }
    return lt_finish();
}

lattask_status lattask_graph_add(lattask_graph *graph, const lattask_node *node, int *number)
{
    lattask_node given = LATTASK_NODE;
    if (!LT_GIVEN(graph) || !LT_GIVEN(node) || !lt_take_options(&given, node) || !check_node(graph, &given))
        return lt_finish();
    graph->nodes = with_room(graph->nodes, sizeof *graph->nodes, graph->count, &graph->room);
    int *after = lt_ok() ? lt_allocate((size_t)given.after_count, sizeof *after, "a node") : NULL;
    given.name = after != NULL ? copy_name(given.name) : NULL;
    if (after == NULL || !lt_ok()) {
        free(after);
        return lt_finish();
    }
    for (int i = 0; i < given.after_count; i++) {
        after[i] = given.after[i];
        graph->nodes[after[i]].last_follower = graph->count;
    }
    given.after = after;
    if (number != NULL)
        *number = graph->count;
    graph->nodes[graph->count] = (struct lt_node){given, .last_follower = graph->count};
    struct lt_job *job = lt_job_of(graph, &graph->nodes[graph->count]);
    if (job != NULL) {
        job->first_node = job->end_node > 0 ? job->first_node : graph->count;
        job->end_node = graph->count + 1;
    }
    graph->count++;
    return LATTASK_OK;
}

static bool is_repeat(const lattask_node *node, int i)
{
    for (int earlier = 0; earlier < i; earlier++)
        if (node->after[earlier] == node->after[i])
            return true;
    return false;
}

static bool belongs(const lattask_graph *graph, int node, const struct lt_job *job)
{
    return job == NULL || lt_job_of(graph, &graph->nodes[node]) == job;
}

/* Of a job's nodes, or of all for NULL. */
static double least_bytes(const lattask_graph *graph, const struct lt_job *job)
{
    double kept = 0, peak = 0;
    for (int n = job != NULL ? job->first_node : 0; n < (job != NULL ? job->end_node : graph->count); n++) {
        if (!belongs(graph, n, job))
            continue;
        const lattask_node *node = &graph->nodes[n].given;
        peak = fmax(peak, kept + floor(node->bytes));
        kept += graph->nodes[n].last_follower > n ? floor(node->kept_bytes) : 0;
        for (int i = 0; i < node->after_count; i++)
            if (graph->nodes[node->after[i]].last_follower == n && !is_repeat(node, i) &&
                belongs(graph, node->after[i], job))
                kept -= floor(graph->nodes[node->after[i]].given.kept_bytes);
    }
    return peak;
}

double lattask_graph_least_bytes(const lattask_graph *graph)
{
    return graph != NULL ? least_bytes(graph, NULL) : 0;
}

void lt_graph_reset(lattask_graph *graph)
{
    for (struct lt_job *job = graph->jobs; job < graph->jobs + graph->job_count; job++)
        *job = (struct lt_job){job->given, job->first_node, job->end_node,
                               .least = (int64_t)least_bytes(graph, job), .finisher = -1};
    for (struct lt_node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        *node = (struct lt_node){node->given, node->last_follower, .holders = 1};
    for (int n = graph->count - 1; n >= 0; n--) {
        const struct lt_node *node = &graph->nodes[n];
        for (int i = 0; i < node->given.after_count; i++) {
            struct lt_node *before = &graph->nodes[node->given.after[i]];
            before->holders++;
            before->seconds_after = fmax(before->seconds_after, node->given.seconds + node->seconds_after);
        }
        struct lt_job *job = lt_job_of(graph, node);
        if (job != NULL) {
            job->seconds += fmax(least_seconds, node->given.seconds);
            job->unreleased = ++job->unended;
        }
    }
}

lattask_status lattask_graph_status(const lattask_graph *graph, int node)
{
    return graph != NULL && node >= 0 && node < graph->count ? graph->nodes[node].status
                                                             : LATTASK_ERROR_ARGUMENT;
}

static bool has_begun(const lattask_graph *graph, int job)
{
    return graph != NULL && job >= 0 && job < graph->job_count && graph->jobs[job].pool != NULL;
}

lattask_lattice *lattask_graph_lattice(const lattask_graph *graph, int job)
{
    return has_begun(graph, job) ? graph->jobs[job].lattice : NULL;
}

bool lattask_graph_place(const lattask_graph *graph, int job, lattask_job_place *place)
{
    if (!has_begun(graph, job) || place == NULL)
        return false;
    const struct lt_job *own = &graph->jobs[job];
    const lattask_job_place whole = {
        .worker = own->workers.each[0], .worker_count = own->workers.count, .finisher = own->finisher};
    return lt_give_description(place, &whole, sizeof whole);
}
