/* Runs a graph's nodes on a few threads, within a budget.
 *
 * Of the nodes that are ready, only the next urgent one or the first may start, so no more is in memory than
 * those threads have in hand. A node may overtake earlier ones only while all that the overtakers keep leaves
 * room to run the graph in order. The earliest node therefore always fits once the running ones have ended.
 */
#include <lattask/graph.h>

#include "runtime/base/error.h"
#include "runtime/instance/runtime.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_THREADS = 3 }; /* to compute, to fill the gaps in that, and to read */

enum stage { WAITING, RUNNING, ENDED, RELEASED };

struct node {
    lattask_node given; /* owns its `after` */
    int last_follower;  /* or itself */
    int holders;        /* itself and its followers, while they have not ended */
    enum stage stage;
    bool runs;
    lattask_status status;
};

struct lattask_graph {
    lattask_runtime *runtime;
    struct node *nodes;
    int count, room;

    _Atomic int lanes;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int first_waiting;
    int first_urgent;             /* that waits; `count` for none */
    int64_t taken, budget, least; /* whole bytes, whose sums are exact */
    int64_t overtaken;            /* what the nodes after the first that waits keep */
    int first_failed;
    char *message; /* of that node */
};

lattask_status lattask_graph_create(lattask_runtime *runtime, lattask_graph **graph)
{
    if (!LT_GIVEN(graph))
        return lt_finish();
    *graph = LT_GIVEN(runtime) ? lt_allocate(1, sizeof **graph, "a graph") : NULL;
    if (*graph != NULL)
        **graph =
            (lattask_graph){runtime, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return lt_finish();
}

void lattask_graph_free(lattask_graph *graph)
{
    if (graph == NULL)
        return;
    for (int i = 0; i < graph->count; i++)
        free((void *)graph->nodes[i].given.after);
    free(graph->nodes);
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
    return lt_ok() && lt_require_range("bytes", node->bytes, 0, most_bytes) &&
           lt_require_range("kept_bytes", node->kept_bytes, 0, node->bytes);
}

static bool make_room(lattask_graph *graph)
{
    if (graph->count < graph->room)
        return true;
    const size_t room = 2 * (size_t)graph->room + 16;
    struct node *nodes = room <= INT_MAX ? reallocarray(graph->nodes, room, sizeof *nodes) : NULL;
    if (nodes == NULL) {
        lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a graph of %zu nodes", room);
        return false;
    }
    graph->nodes = nodes;
    graph->room = (int)room;
    return true;
}

lattask_status lattask_graph_add(lattask_graph *graph, const lattask_node *node, int *number)
{
    lattask_node given = LATTASK_NODE;
    if (!LT_GIVEN(graph) || !LT_GIVEN(node) || !lt_take_options(&given, node) || !check_node(graph, &given) ||
        !make_room(graph))
        return lt_finish();
    int *after = lt_allocate((size_t)given.after_count, sizeof *after, "a node");
    if (after == NULL)
        return lt_finish();
    for (int i = 0; i < given.after_count; i++) {
        after[i] = given.after[i];
        graph->nodes[after[i]].last_follower = graph->count;
    }
    given.after = after;
    if (number != NULL)
        *number = graph->count;
    graph->nodes[graph->count] = (struct node){given, .last_follower = graph->count};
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

double lattask_graph_least_bytes(const lattask_graph *graph)
{
    double kept = 0, peak = 0;
    for (int n = 0; graph != NULL && n < graph->count; n++) {
        const lattask_node *node = &graph->nodes[n].given;
        peak = fmax(peak, kept + floor(node->bytes));
        kept += graph->nodes[n].last_follower > n ? floor(node->kept_bytes) : 0;
        for (int i = 0; i < node->after_count; i++)
            if (graph->nodes[node->after[i]].last_follower == n && !is_repeat(node, i))
                kept -= floor(graph->nodes[node->after[i]].given.kept_bytes);
    }
    return peak;
}

/* Whether all that it follows have ended. `inherited` gets their first failure. */
static bool is_ready(const lattask_graph *graph, const struct node *node, lattask_status *inherited)
{
    *inherited = graph->runtime->tasks.runner.interrupted ? LATTASK_ERROR_INTERRUPTED : LATTASK_OK;
    for (int i = node->given.after_count - 1; i >= 0; i--) {
        const struct node *before = &graph->nodes[node->given.after[i]];
        if (before->stage < ENDED)
            return false;
        *inherited = before->status != LATTASK_OK ? before->status : *inherited;
    }
    return node->stage == WAITING;
}

static int64_t kept_by(const struct node *node)
{
    return node->runs && node->stage != RELEASED ? (int64_t)node->given.kept_bytes : 0;
}

static bool fits(const lattask_graph *graph, int number)
{
    const lattask_node *node = &graph->nodes[number].given;
    return graph->taken + (int64_t)node->bytes <= graph->budget &&
           (number == graph->first_waiting ||
            graph->overtaken + (int64_t)node->kept_bytes + graph->least <= graph->budget);
}

static bool may_start(const lattask_graph *graph, int number, lattask_status *inherited)
{
    return number < graph->count && is_ready(graph, &graph->nodes[number], inherited) &&
           (*inherited != LATTASK_OK || fits(graph, number));
}

/* -1 where none may start now. */
static int choose_next(const lattask_graph *graph, lattask_status *inherited)
{
    if (may_start(graph, graph->first_urgent, inherited))
        return graph->first_urgent;
    int number = graph->first_waiting;
    while (number < graph->count && !is_ready(graph, &graph->nodes[number], inherited))
        number++;
    return may_start(graph, number, inherited) ? number : -1;
}

static void pass_started_nodes(lattask_graph *graph)
{
    const struct node *nodes = graph->nodes;
    while (graph->first_waiting < graph->count && nodes[graph->first_waiting].stage != WAITING)
        graph->overtaken -= kept_by(&nodes[graph->first_waiting++]);
    while (graph->first_urgent < graph->count &&
           (nodes[graph->first_urgent].stage != WAITING || !nodes[graph->first_urgent].given.urgent))
        graph->first_urgent++;
}

/* Starts the next node, or returns -1. */
static int start_next(lattask_graph *graph)
{
    lattask_status inherited = LATTASK_OK;
    const int number = choose_next(graph, &inherited);
    if (number < 0)
        return -1;
    struct node *node = &graph->nodes[number];
    node->stage = RUNNING;
    node->status = inherited;
    node->runs = inherited == LATTASK_OK;
    graph->taken += node->runs ? (int64_t)node->given.bytes : 0;
    graph->overtaken += kept_by(node);
    pass_started_nodes(graph);
    return number;
}

/* Like all that follow, it is called with the lock, and lets go of that meanwhile. */
static void let_go(lattask_graph *graph, struct node *node)
{
    if (--node->holders > 0)
        return;
    if (node->runs && node->given.release != NULL) {
        (void)pthread_mutex_unlock(&graph->lock);
        node->given.release(node->given.context);
        lt_tasks_flush(&graph->runtime->tasks);
        (void)pthread_mutex_lock(&graph->lock);
    }
    graph->taken -= kept_by(node);
    graph->overtaken -= node - graph->nodes > graph->first_waiting ? kept_by(node) : 0;
    node->stage = RELEASED;
}

static void run_node(lattask_graph *graph, int number)
{
    struct node *node = &graph->nodes[number];
    if (node->runs) {
        (void)pthread_mutex_unlock(&graph->lock);
        lt_forget_message();
        const lattask_status status = node->given.run(node->given.context);
        lt_tasks_flush(&graph->runtime->tasks); /* before those of any follower */
        (void)pthread_mutex_lock(&graph->lock);
        node->status = status;
        graph->taken -= (int64_t)node->given.bytes - kept_by(node);
    }
    if (node->status != LATTASK_OK && number < graph->first_failed) {
        graph->first_failed = number;
        free(graph->message);
        graph->message =
            node->runs && lattask_error_message()[0] != '\0' ? strdup(lattask_error_message()) : NULL;
    }
    node->stage = ENDED;
    let_go(graph, node);
    for (int i = 0; i < node->given.after_count; i++)
        let_go(graph, &graph->nodes[node->given.after[i]]);
}

static void *serve(void *argument)
{
    lattask_graph *graph = argument;
    struct lt_submitter own = {&graph->runtime->tasks, .lane = graph->lanes++},
                        *before = lt_submit_through(&own);
    (void)pthread_mutex_lock(&graph->lock);
    while (graph->first_waiting < graph->count) {
        const int number = start_next(graph);
        if (number < 0) {
            (void)pthread_cond_wait(&graph->changed, &graph->lock);
            continue;
        }
        (void)pthread_cond_signal(&graph->changed); /* another may be able to start too */
        run_node(graph, number);
    }
    (void)pthread_cond_broadcast(&graph->changed);
    (void)pthread_mutex_unlock(&graph->lock);
    lt_submit_through(before);
    return NULL;
}

static bool prepare(lattask_graph *graph, const lattask_graph_options *options)
{
    const lattask_runtime_info *info = &graph->runtime->info;
    const double live = lt_live_bytes(&graph->runtime->memory), least = lattask_graph_least_bytes(graph);
    const double wanted =
        options->bytes > 0 ? options->bytes : fmax(least, (double)info->memory_bytes - live);
    const double budget = fmin(0x1p62, fmin(wanted, (double)info->most_bytes - live));
    if (least > budget) {
        lt_fail(LATTASK_ERROR_MEMORY, "out of memory: the graph needs %.4g GB, and may take %.4g GB",
                1e-9 * least, 1e-9 * budget);
        return false;
    }
    graph->budget = (int64_t)budget;
    graph->least = (int64_t)least;
    graph->lanes = 0;
    graph->first_waiting = 0;
    graph->overtaken = 0;
    graph->first_failed = graph->count;
    for (struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        *node = (struct node){node->given, node->last_follower, .holders = 1};
        for (int i = 0; i < node->given.after_count; i++)
            graph->nodes[node->given.after[i]].holders++;
    }
    return true;
}

static void report_failure(lattask_graph *graph)
{
    const lattask_status status = graph->nodes[graph->first_failed].status;
    if (graph->message != NULL)
        lt_fail(status, "%s", graph->message);
    else if (status != LATTASK_ERROR_INTERRUPTED || lt_require_running(&graph->runtime->tasks.runner))
        lt_fail(status, "node %d failed", graph->first_failed);
    free(graph->message);
    graph->message = NULL;
}

lattask_status lattask_graph_run(lattask_graph *graph, const lattask_graph_options *options)
{
    lattask_graph_options chosen = LATTASK_GRAPH_OPTIONS;
    if (!LT_GIVEN(graph) || !lt_take_options(&chosen, options) ||
        !lt_require_range("width", chosen.width, 0, LATTASK_MAX_GRAPH_WIDTH) ||
        !lt_require_range("bytes", chosen.bytes, 0, INFINITY) || graph->count == 0 ||
        !prepare(graph, &chosen))
        return lt_finish();
    const int streams = graph->runtime->machine.streams;
    int width = chosen.width > 0 ? chosen.width : (streams > FEWEST_THREADS ? streams : FEWEST_THREADS);
    if (graph->runtime->info.ranks > 1 || LT_SIMULATED)
        width = 1; /* ranks must submit in one order, and SimGrid knows only its own threads */
    graph->first_urgent = width > 1 ? 0 : graph->count;
    pass_started_nodes(graph);
    lt_tasks_flush(&graph->runtime->tasks);

    /* The caller is one of the threads, so the graph can do without the others. */
    pthread_t threads[LATTASK_MAX_GRAPH_WIDTH];
    int started = 0;
    while (started + 1 < width && started + 1 < LATTASK_MAX_GRAPH_WIDTH && started + 1 < graph->count &&
           pthread_create(&threads[started], NULL, serve, graph) == 0)
        started++;
    serve(graph);
    while (started > 0)
        (void)pthread_join(threads[--started], NULL);
    if (graph->first_failed < graph->count)
        report_failure(graph);
    return lt_finish();
}

lattask_status lattask_graph_status(const lattask_graph *graph, int node)
{
    return graph != NULL && node >= 0 && node < graph->count ? graph->nodes[node].status
                                                             : LATTASK_ERROR_ARGUMENT;
}
