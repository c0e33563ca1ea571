/* A graph's jobs overlap on lattices that are spread over ranks, however the ranks' timing differs. */
#include "tests/support/fixtures.h"
#include "tests/support/jobs.h"
#include "tests/support/ranks.h"

#include <string.h>
#include <time.h>

enum { JOBS = 5, NODES_OF_A_JOB = 3, NOBODY = -1 };
static const int DIMS[4] = {4, 4, 4, 8};

struct work {
    lattask_graph *graph;
    int job;
    lattask_field *gauge;
    double values[NODES_OF_A_JOB][2];
    _Atomic int running, ended;
    int failing_rank;           /* in the second node */
    const struct work *awaited; /* whose first node must end during this one's */
    bool was_crowded;
};

static int own_rank(void)
{
    return lattask_runtime_describe(test_runtime())->rank;
}

static void nap(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000000 * milliseconds}, NULL);
}

/* Halos, sums, and a collective call of the node's own. */
static lattask_status smear_and_measure(struct work *work, double values[2])
{
    const lattask_smear_options options = LATTASK_SMEAR_OPTIONS(LATTASK_OVERIMPROVED);
    lattask_smoother *smoother = NULL;
    lattask_result *result = NULL;
    lattask_status status = lattask_smoother_create(work->gauge, &smoother);
    status = status ? status : lattask_result_create(lattask_field_lattice(work->gauge), &result);
    status = status ? status : lattask_smear(smoother, &options, 1);
    status = status ? status : lattask_topology(work->gauge, result);
    status = status ? status : lattask_result_wait(result, values, 2);
    lattask_result_free(result);
    lattask_smoother_free(smoother);

    const MPI_Comm *communicator = lattask_communicator(test_runtime());
    int job = work->job;
    if (communicator != NULL)
        MPI_Bcast(&job, 1, MPI_INT, 0, *communicator);
    return job == work->job ? status : LATTASK_ERROR_ARGUMENT;
}

static lattask_status run_node(void *context)
{
    struct work *work = context;
    work->was_crowded |= ++work->running > 1;
    const int node = work->ended;
    nap(5L * ((work->job + node + 2 * own_rank()) % 3));
    while (node == 0 && work->awaited != NULL && work->awaited->ended == 0)
        nap(1);
    lattask_status status = LATTASK_OK;
    if (node == 0)
        status =
            lattask_gauge_create(lattask_graph_lattice(work->graph, work->job), LATTASK_DOUBLE, &work->gauge);
    if (node == 0 && status == LATTASK_OK)
        status = lattask_heat_bath(work->gauge, 6, (uint64_t)work->job, 0);
    status = status ? status : smear_and_measure(work, work->values[node]);
    work->running--;
    work->ended++;
    return node == 1 && own_rank() == work->failing_rank ? LATTASK_ERROR_FILE : status;
}

static void release_gauge(void *context)
{
    lattask_field_free(((struct work *)context)->gauge);
}

static int add_job(lattask_graph *graph)
{
    lattask_job job = LATTASK_JOB;
    memcpy(job.dims, DIMS, sizeof DIMS);
    int number = 0;
    REQUIRE_OK(lattask_graph_add_job(graph, &job, &number));
    return number;
}

/* Each job's second and third node follow its first, and would run at once on one rank. */
static struct work *new_works(void)
{
    struct work *works = test_alloc(JOBS, sizeof *works);
    lattask_graph *graph = make_graph();
    for (struct work *work = works; work < works + JOBS; work++) {
        *work = (struct work){graph, add_job(graph), .failing_rank = NOBODY};
        lattask_node node = LATTASK_NODE;
        node.run = run_node;
        node.release = release_gauge;
        node.context = work;
        node.job = work->job;
        node.kept_bytes = 1e6 * (1 + own_rank());
        node.bytes = 2 * node.kept_bytes;
        int first = 0;
        REQUIRE_OK(lattask_graph_add(graph, &node, &first));
        node.release = NULL;
        node.kept_bytes = 0;
        node.after = &first;
        node.after_count = 1;
        for (int i = 1; i < NODES_OF_A_JOB; i++)
            REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    }
    return works;
}

static lattask_status run(lattask_graph *graph, int width, double times_the_least)
{
    lattask_graph_options options = LATTASK_GRAPH_OPTIONS;
    options.width = width;
    options.bytes = times_the_least * lattask_graph_least_bytes(graph);
    return lattask_graph_run(graph, &options);
}

static void check_values(const struct work *works, double expected[JOBS][NODES_OF_A_JOB][2])
{
    for (int job = 0; job < JOBS; job++) {
        CHECK(!works[job].was_crowded);
        for (int node = 0; node < NODES_OF_A_JOB; node++)
            CHECK_SAME_BITS(works[job].values[node], expected[job][node], 2);
    }
}

static lattask_runtime_options on_one_core(void)
{
    lattask_runtime_options options = test_runtime_options();
    options.threads = 1;
    return options;
}

static void run_alone(double values[JOBS][NODES_OF_A_JOB][2])
{
    const lattask_runtime_options options = on_one_core();
    REQUIRE_OK(restart_test_runtime(&options));
    const size_t mark = defer_mark();
    const struct work *works = new_works();
    REQUIRE_OK(run(works->graph, 1, 0));
    for (int job = 0; job < JOBS; job++)
        memcpy(values[job], works[job].values, sizeof works->values);
    release_to(mark);
}

/* Each rank is far ahead in one job, with many freed fields, before it begins the other. */
static lattask_status make_and_free(void *context)
{
    const struct work *work = context;
    lattask_lattice *lattice = lattask_graph_lattice(work->graph, work->job);
    if (work->job != own_rank() % 2)
        nap(300);
    lattask_field *gauge = NULL;
    lattask_status status = lattask_gauge_create(lattice, LATTASK_DOUBLE, &gauge);
    status = status ? status : lattask_heat_bath(gauge, 6, 1, 0);
    for (int i = 0; i < 300 && status == LATTASK_OK; i++) {
        lattask_field *copy = NULL;
        status = lattask_gauge_create(lattice, LATTASK_DOUBLE, &copy);
        status = status ? status : lattask_field_copy(copy, gauge);
        lattask_flush(test_runtime()); /* or the next would take its memory over */
        lattask_field_free(copy);
    }
    lattask_field_free(gauge);
    return status;
}

static void check_freeing_jobs(void)
{
    lattask_graph *graph = make_graph();
    struct work works[2];
    for (int i = 0; i < 2; i++) {
        works[i] = (struct work){graph, .job = add_job(graph)};
        lattask_node node = LATTASK_NODE;
        node.run = make_and_free;
        node.context = &works[i];
        node.job = i;
        REQUIRE_OK(lattask_graph_add(graph, &node, NULL));
    }
    REQUIRE_OK(run(graph, 2, 0));
}

static void overlap_jobs(void)
{
    double expected[JOBS][NODES_OF_A_JOB][2];
    run_alone(expected);
    lattask_runtime_options options = on_one_core();
    MPI_Comm world = MPI_COMM_WORLD;
    options.communicator = &world;
    options.group_size = 3;
    CHECK_FAILS(restart_test_runtime(&options), LATTASK_ERROR_ARGUMENT, "cannot be divided into groups of 3");
    options.group_size = 2;
    spread_test_runtime(options);
    REQUIRE(lattask_runtime_describe(test_runtime())->ranks == 2);

    struct work *works = new_works();
    works[0].awaited = &works[1];
    REQUIRE_OK(run(works->graph, 3 + own_rank(), 0));
    check_values(works, expected);

    works = new_works();
    REQUIRE_OK(run(works->graph, 4, own_rank() == 0 ? 3 : 1));
    check_values(works, expected);
    CHECK_FAILS(run(works->graph, 4, own_rank() == 0 ? 3 : 0.5), LATTASK_ERROR_MEMORY, "the graph needs");

    works = new_works();
    works[2].failing_rank = 1;
    CHECK(run(works->graph, 3, 0) == LATTASK_ERROR_FILE);
    for (int node = 0; node < JOBS * NODES_OF_A_JOB; node++)
        CHECK((lattask_graph_status(works->graph, node) == LATTASK_OK) == (node != 2 * NODES_OF_A_JOB + 1));
    check_values(works, expected);

    check_freeing_jobs();
}

static void jobs_overlap_in_each_group_with_one_ranks_bits(void)
{
    run_on_ranks(4, "overlap_jobs");
}

int main(int argc, char **argv)
{
    if (ranks_folder() != NULL)
        return run_suite_as_a_rank(&TEST(overlap_jobs), 1, argc, argv);
    return run_suite(&TEST(jobs_overlap_in_each_group_with_one_ranks_bits), 1, argc, argv);
}
