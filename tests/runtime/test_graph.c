/* Graphs of nodes: their order, their budget, their failures, and that sharing fields changes no bit. */
#include "tests/support/fixtures.h"
#include "tests/support/jobs.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { NODES = 60, MOST_AFTER = 3 };

struct ledger {
    pthread_mutex_t lock;
    double taken, peak;
    int running, widest, faults;
};

struct probe {
    struct ledger *ledger;
    struct probe *all;
    lattask_node node;
    int after[MOST_AFTER];
    lattask_status outcome;
    int runs, ends, releases;
};

static void add(lattask_graph *graph, lattask_status (*run)(void *), void *context)
{
    lattask_node node = LATTASK_NODE;
    node.run = run;
    node.context = context;
    REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
}

static lattask_status run_probe(void *context)
{
    struct probe *probe = context;
    struct ledger *ledger = probe->ledger;
    pthread_mutex_lock(&ledger->lock);
    probe->runs++;
    ledger->taken += probe->node.bytes;
    ledger->peak = fmax(ledger->peak, ledger->taken);
    ledger->widest = ++ledger->running > ledger->widest ? ledger->running : ledger->widest;
    pthread_mutex_unlock(&ledger->lock);
    usleep((useconds_t)probe->node.bytes * 3);

    pthread_mutex_lock(&ledger->lock);
    for (int i = 0; i < probe->node.after_count; i++)
        ledger->faults += probe->all[probe->after[i]].ends != 1 || probe->all[probe->after[i]].releases != 0;
    ledger->taken -= probe->node.bytes - probe->node.kept_bytes;
    ledger->running--;
    probe->ends++;
    pthread_mutex_unlock(&ledger->lock);
    return probe->outcome;
}

static void release_probe(void *context)
{
    struct probe *probe = context;
    pthread_mutex_lock(&probe->ledger->lock);
    probe->releases++;
    probe->ledger->taken -= probe->node.kept_bytes;
    pthread_mutex_unlock(&probe->ledger->lock);
}

static int below(uint64_t *state, int bound)
{
    return (int)((ref_random(state) + 1) / 2 * bound);
}

static struct probe *add_random_nodes(lattask_graph *graph, struct ledger *ledger, uint64_t state)
{
    struct probe *probes = test_alloc(NODES, sizeof *probes);
    for (int n = 0; n < NODES; n++) {
        struct probe *probe = &probes[n];
        *probe = (struct probe){ledger, probes, .node = LATTASK_NODE};
        probe->outcome = below(&state, 15) == 0 ? LATTASK_ERROR_NUMERIC : LATTASK_OK;
        probe->node.run = run_probe;
        probe->node.release = release_probe;
        probe->node.context = probe;
        probe->node.bytes = 1 + below(&state, 100);
        probe->node.kept_bytes = below(&state, (int)probe->node.bytes);
        probe->node.urgent = below(&state, 5) == 0;
        probe->node.after = probe->after;
        probe->node.after_count = n > 0 ? below(&state, MOST_AFTER + 1) : 0;
        for (int i = 0; i < probe->node.after_count; i++)
            probe->after[i] = n - 1 - below(&state, n < 8 ? n : 8);
        REQUIRE_OK(lattask_graph_add(graph, &probe->node, NULL));
    }
    return probes;
}

static void random_graphs_keep_order_and_budget(void)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        test_context("seed %d", (int)seed);
        struct ledger ledger = {.lock = PTHREAD_MUTEX_INITIALIZER};
        lattask_graph *graph = make_graph();
        const struct probe *probes = add_random_nodes(graph, &ledger, seed);
        lattask_graph_options options = LATTASK_GRAPH_OPTIONS;
        options.width = 1 + (int)seed % 5;
        options.bytes = lattask_graph_least_bytes(graph) + (double)(seed % 4) * 60;
        const lattask_status status = lattask_graph_run(graph, &options);

        bool any_failed = false;
        for (int n = 0; n < NODES; n++) {
            bool blocked = false;
            for (int i = 0; i < probes[n].node.after_count; i++)
                blocked |= lattask_graph_status(graph, probes[n].after[i]) != LATTASK_OK;
            CHECK(probes[n].runs == !blocked && probes[n].releases == !blocked);
            CHECK(lattask_graph_status(graph, n) == (blocked ? LATTASK_ERROR_NUMERIC : probes[n].outcome));
            any_failed |= probes[n].outcome != LATTASK_OK;
        }
        CHECK(status == (any_failed ? LATTASK_ERROR_NUMERIC : LATTASK_OK));
        CHECK(ledger.faults == 0 && ledger.taken == 0);
        CHECK(ledger.peak <= options.bytes && ledger.widest <= options.width);
    }
}

static lattask_status meet(void *context)
{
    atomic_int *arrived = context;
    ++*arrived;
    for (int wait = 0; *arrived < 3 && wait < 60000; wait++)
        usleep(1000);
    return *arrived == 3 ? LATTASK_OK : LATTASK_ERROR_NUMERIC;
}

static void nodes_run_side_by_side(void)
{
    atomic_int arrived = 0;
    lattask_graph *graph = make_graph();
    for (int i = 0; i < 3; i++)
        add(graph, meet, &arrived);
    REQUIRE_OK(lattask_graph_run(graph, NULL));
}

static lattask_status arrive(void *arrived)
{
    ++*(atomic_int *)arrived;
    return LATTASK_OK;
}

static lattask_status await_one(void *context)
{
    const atomic_int *arrived = context;
    for (int wait = 0; *arrived == 0 && wait < 10000; wait++)
        usleep(1000);
    return *arrived > 0 ? LATTASK_OK : LATTASK_ERROR_NUMERIC;
}

/* The urgent node comes last, and the others hold every thread that they get until it has come. */
static void an_urgent_node_goes_first(void)
{
    atomic_int arrived = 0;
    lattask_graph *graph = make_graph();
    for (int i = 0; i < 5; i++)
        add(graph, await_one, &arrived);
    lattask_node node = LATTASK_NODE;
    node.run = arrive;
    node.context = &arrived;
    node.urgent = true;
    REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    REQUIRE_OK(lattask_graph_run(graph, NULL));
}

static lattask_status open_nothing(void *path)
{
    lattask_gauge_file *file = NULL;
    return lattask_gauge_file_open(path, &file);
}

static void refusals_and_failures_name_their_cause(void)
{
    lattask_graph *graph = make_graph();
    add(graph, open_nothing, test_format("%s", scratch_path("first")));
    add(graph, open_nothing, test_format("%s", scratch_path("second")));
    CHECK_FAILS(lattask_graph_run(graph, NULL), LATTASK_ERROR_FILE, "first: cannot open");

    lattask_node node = LATTASK_NODE;
    CHECK_FAILS(lattask_graph_add(graph, &node, NULL), LATTASK_ERROR_ARGUMENT, "no function");
    node.run = open_nothing;
    node.after_count = 1;
    node.after = (const int[]){2};
    CHECK_FAILS(lattask_graph_add(graph, &node, NULL), LATTASK_ERROR_ARGUMENT, "no node 2");
    node.after_count = 0;
    node.kept_bytes = 5e14;
    CHECK_FAILS(lattask_graph_add(graph, &node, NULL), LATTASK_ERROR_ARGUMENT, "kept_bytes");
    node.bytes = 5e14;
    REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    CHECK_FAILS(lattask_graph_run(graph, NULL), LATTASK_ERROR_MEMORY, "needs 5e+05 GB");
}

enum { T = 8, SHARERS = 4 };

struct sharer {
    lattask_field *gauge;
    lattask_staggered *links;
    int number;
    double values[2 + 2 * T + T];
};

/* Each reads the gauge field to another depth, and needs the links in another precision. */
static lattask_status share(void *context)
{
    struct sharer *sharer = context;
    lattask_solve_options solver = LATTASK_SOLVE_OPTIONS;
    solver.precision = sharer->number < 2 ? LATTASK_SINGLE : LATTASK_HALF;
    solver.tolerance = 1e-4;
    lattask_solve_report report;
    lattask_result *result = NULL;
    lattask_status status = lattask_result_create(lattask_field_lattice(sharer->gauge), &result);
    status = status ? status
                    : lattask_topology_by_slice(sharer->gauge, (lattask_field_strength)(sharer->number % 2),
                                                result);
    status = status ? status
                    : lattask_staggered_pion(sharer->links, 1, &(double){1}, NULL, &solver,
                                             sharer->values + 2 + 2 * T, &report);
    status = status ? status : lattask_result_wait(result, sharer->values, 2 + 2 * T);
    lattask_result_free(result);
    return status;
}

static struct sharer *measure_together(int t_tiles, int width)
{
    const int dims[] = {4, 4, 4, T};
    lattask_field *gauge =
        upload(make_setting(dims, 1, t_tiles, LATTASK_DOUBLE), ref_random_gauge(dims, 5, 0.3));
    lattask_staggered *links = make_links(gauge, action_options(LATTASK_HISQ));
    struct sharer *sharers = test_alloc(SHARERS, sizeof *sharers);
    lattask_graph *graph = make_graph();
    for (int i = 0; i < SHARERS; i++) {
        sharers[i] = (struct sharer){gauge, links, .number = i};
        add(graph, share, &sharers[i]);
    }
    lattask_graph_options options = LATTASK_GRAPH_OPTIONS;
    options.width = width;
    REQUIRE_OK(lattask_graph_run(graph, &options));
    return sharers;
}

static void sharing_fields_and_links_changes_no_bit(void)
{
    lattask_runtime_options options = test_runtime_options();
    options.streams = SHARERS;
    REQUIRE_OK(restart_test_runtime(&options));
    const struct sharer *alone = measure_together(1, 1);
    for (int t_tiles = 1; t_tiles <= 4; t_tiles *= 2) {
        const struct sharer *together = measure_together(t_tiles, SHARERS);
        for (int i = 0; i < SHARERS; i++)
            CHECK_SAME_BITS(together[i].values, alone[i].values, COUNT_OF(alone[i].values));
    }
}

static lattask_status smear_for_ever(void *smoother)
{
    return lattask_smear(smoother, NULL, 1000000000);
}

static lattask_status interrupt(void *runtime)
{
    usleep(20000);
    CHECK(!lattask_is_interrupted(runtime));
    lattask_interrupt(runtime);
    CHECK(lattask_is_interrupted(runtime));
    return LATTASK_OK;
}

static void an_interrupt_ends_all_work(void)
{
    const lattask_runtime_options options = test_runtime_options();
    REQUIRE_OK(restart_test_runtime(&options));
    lattask_field *gauge = make_gauge(make_setting((const int[]){4, 4, 4, 4}, 1, 2, LATTASK_DOUBLE));
    lattask_graph *graph = make_graph();
    add(graph, smear_for_ever, make_smoother(gauge));
    add(graph, interrupt, test_runtime());
    CHECK_FAILS(lattask_graph_run(graph, NULL), LATTASK_ERROR_INTERRUPTED, "interrupted");
    CHECK_FAILS(lattask_field_wait(gauge), LATTASK_ERROR_INTERRUPTED, "interrupted");
}

TEST_SUITE(TEST(random_graphs_keep_order_and_budget), TEST(nodes_run_side_by_side),
           TEST(an_urgent_node_goes_first), TEST(refusals_and_failures_name_their_cause),
           TEST(sharing_fields_and_links_changes_no_bit), TEST(an_interrupt_ends_all_work))
