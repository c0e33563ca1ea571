#include "tests/support/jobs.h"

#include <string.h>

struct test_jobs *make_jobs(int count, const int dims[4])
{
    struct test_jobs *jobs = test_alloc(1, sizeof *jobs);
    *jobs = (struct test_jobs){count, LATTASK_JOB, .options = LATTASK_GRAPH_OPTIONS,
                               .each = test_alloc((size_t)count, sizeof *jobs->each)};
    memcpy(jobs->job.dims, dims, sizeof jobs->job.dims);
    return jobs;
}

static lattask_status make_links(void *context)
{
    struct test_job *job = context;
    lattask_lattice *lattice = lattask_graph_lattice(job->all->graph, job->number);
    job->tiles = lattask_lattice_tiles(lattice)[0] * lattask_lattice_tiles(lattice)[1];
    lattask_staggered_options options = LATTASK_STAGGERED_OPTIONS;
    options.action = LATTASK_NAIVE;
    lattask_status status = lattask_gauge_create(lattice, LATTASK_DOUBLE, &job->gauge);
    status = status != LATTASK_OK ? status : lattask_heat_bath(job->gauge, 5.8, 1, 0);
    return status != LATTASK_OK ? status : lattask_staggered_create(job->gauge, &options, &job->links);
}

static void free_links(void *context)
{
    struct test_job *job = context;
    lattask_staggered_free(job->links);
    lattask_field_free(job->gauge);
}

static lattask_status use_links(void *context)
{
    struct test_job *job = context;
    if (job->all->between != NULL)
        job->all->between(job);
    const lattask_space space = {lattask_graph_lattice(job->all->graph, job->number), LATTASK_VECTOR,
                                 LATTASK_BOTH};
    lattask_field *x = NULL, *y = NULL;
    lattask_operator *m = NULL;
    lattask_result *norm = NULL;
    const bool fine = !lattask_field_create(space, LATTASK_DOUBLE, 1, &x) &&
                      !lattask_field_create(space, LATTASK_DOUBLE, 1, &y) &&
                      !lattask_result_create(space.lattice, &norm) &&
                      !lattask_staggered_operator(job->links, 0.1, LATTASK_BOTH, &m) &&
                      !lattask_noise(x, LATTASK_Z2, 1, 0) && !lattask_operator_apply(m, y, x, false) &&
                      !lattask_norm2(y, norm) && !lattask_result_wait(norm, &job->value, 1);
    lattask_result_free(norm);
    lattask_operator_free(m);
    lattask_field_free(y);
    lattask_field_free(x);
    return fine ? LATTASK_OK : LATTASK_ERROR_NUMERIC;
}

static void free_graph(void *graph)
{
    lattask_graph_free(graph);
}

lattask_graph *make_graph(void)
{
    lattask_graph *graph = NULL;
    REQUIRE_OK(lattask_graph_create(test_runtime(), &graph));
    return defer(free_graph, graph);
}

static void add_job(struct test_jobs *jobs, struct test_job *job)
{
    *job = (struct test_job){jobs, .place.size = sizeof job->place};
    REQUIRE_OK(lattask_graph_add_job(jobs->graph, &jobs->job, &job->number));
    lattask_node node = LATTASK_NODE;
    node.run = jobs->instead != NULL ? jobs->instead : make_links;
    node.release = free_links;
    node.context = job;
    node.job = job->number;
    node.seconds = 1e-3;
    node.bytes = node.kept_bytes = jobs->bytes;
    int first = 0;
    REQUIRE_OK(lattask_graph_add(jobs->graph, &node, &first));
    if (jobs->instead != NULL)
        return;
    node.run = use_links;
    node.release = NULL;
    node.bytes = node.kept_bytes = 0;
    node.after = &first;
    node.after_count = 1;
    REQUIRE_OK(lattask_graph_add(jobs->graph, &node, NULL));
}

double run_jobs(struct test_jobs *jobs)
{
    jobs->graph = make_graph();
    for (int i = 0; i < jobs->count; i++)
        add_job(jobs, &jobs->each[i]);
    REQUIRE_OK(lattask_graph_run(jobs->graph, &jobs->options));
    for (struct test_job *job = jobs->each; job < jobs->each + jobs->count; job++) {
        REQUIRE(lattask_graph_place(jobs->graph, job->number, &job->place));
        CHECK(lattask_graph_lattice(jobs->graph, job->number) == NULL);
        CHECK_SAME_BITS(&job->value, &jobs->each[0].value, 1);
    }
    CHECK(jobs->instead != NULL || jobs->each[0].value > 0);
    return jobs->each[0].value;
}
