/* A campaign through the API: a flow and a pion on each gauge file that is named, all as one graph. */
#include <lattask/lattask.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLOW_STEPS = 25 };
static const double mass = 0.05, dt = 0.02;

struct configuration {
    lattask_gauge_file *file;
    lattask_graph *graph;
    int job;
    lattask_lattice *lattice; /* the job's */
    lattask_field *gauge;
    double topology[2], correlator[LATTASK_MAX_EXTENT];
    int flow_node, pion_node;
};

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

static lattask_status read_gauge(void *context)
{
    struct configuration *c = context;
    c->lattice = lattask_graph_lattice(c->graph, c->job);
    return lattask_gauge_file_read(c->file, c->lattice, NULL, &c->gauge);
}

static void free_gauge(void *context)
{
    lattask_field_free(((struct configuration *)context)->gauge);
}

/* The pion reads the gauge field meanwhile, so the flow changes a copy. */
static lattask_status flow(void *context)
{
    struct configuration *c = context;
    lattask_field *copy = NULL;
    lattask_smoother *smoother = NULL;
    lattask_result *result = NULL;
    lattask_status status = lattask_gauge_create(c->lattice, LATTASK_DOUBLE, &copy);
    status = status ? status : lattask_field_copy(copy, c->gauge);
    status = status ? status : lattask_smoother_create(copy, &smoother);
    status = status ? status : lattask_flow(smoother, LATTASK_WILSON_FLOW, dt, FLOW_STEPS);
    status = status ? status : lattask_result_create(c->lattice, &result);
    status = status ? status : lattask_topology(copy, result);
    status = status ? status : lattask_result_wait(result, c->topology, 2);
    lattask_result_free(result);
    lattask_smoother_free(smoother);
    lattask_field_free(copy);
    return status;
}

static lattask_status pion(void *context)
{
    struct configuration *c = context;
    lattask_staggered *links = NULL;
    lattask_solve_report report;
    lattask_status status = lattask_staggered_create(c->gauge, NULL, &links);
    status = status ? status : lattask_staggered_pion(links, 1, &mass, NULL, NULL, c->correlator, &report);
    lattask_staggered_free(links);
    return status == LATTASK_OK && !report.converged ? LATTASK_ERROR_NUMERIC : status;
}

/* With their costs, the graph keeps as many nodes running as the memory holds, and finds each job a place. */
static void add_job(lattask_runtime *runtime, lattask_graph *graph, struct configuration *c)
{
    lattask_job job = LATTASK_JOB;
    memcpy(job.dims, lattask_gauge_file_describe(c->file)->dims, sizeof job.dims);
    check(lattask_graph_add_job(graph, &job, &c->job));
    c->graph = graph;

    lattask_lattice *model;
    lattask_cost field, smoother, links, solves;
    check(lattask_lattice_create(runtime, job.dims, NULL, &model));
    check(lattask_gauge_cost(model, LATTASK_DOUBLE, 1, &field));
    check(lattask_flow_cost(model, LATTASK_DOUBLE, LATTASK_WILSON_FLOW, false, FLOW_STEPS, &smoother));
    check(lattask_staggered_cost(model, NULL, &links));
    check(lattask_staggered_pion_cost(model, NULL, 1, &mass, NULL, NULL, &solves));
    lattask_lattice_free(model);

    int reading = 0;
    lattask_node node = LATTASK_NODE;
    node.context = c;
    node.job = c->job;
    node.run = read_gauge;
    node.release = free_gauge;
    node.bytes = node.kept_bytes = field.bytes;
    check(lattask_graph_add(graph, &node, &reading));

    node = (lattask_node)LATTASK_NODE;
    node.context = c;
    node.job = c->job;
    node.after_count = 1;
    node.after = &reading;
    node.run = flow;
    node.bytes = field.bytes + smoother.bytes;
    node.seconds = smoother.seconds;
    check(lattask_graph_add(graph, &node, &c->flow_node));
    node.run = pion;
    node.bytes = links.bytes + solves.bytes;
    node.seconds = links.seconds + solves.seconds;
    check(lattask_graph_add(graph, &node, &c->pion_node));
}

int main(int argc, char **argv)
{
    const int count = argc - 1;
    struct configuration *all = count > 0 ? calloc((size_t)count, sizeof *all) : NULL;
    if (all == NULL) {
        fprintf(stderr, "Usage: %s GAUGE-FILE...\n", argv[0]);
        return EXIT_FAILURE;
    }
    lattask_runtime *runtime;
    lattask_graph *graph;
    check(lattask_start(NULL, &runtime));
    check(lattask_graph_create(runtime, &graph));
    for (int i = 0; i < count; i++) {
        check(lattask_gauge_file_open(argv[1 + i], &all[i].file));
        add_job(runtime, graph, &all[i]);
    }

    const lattask_status status = lattask_graph_run(graph, NULL);
    if (status != LATTASK_OK)
        fprintf(stderr, "%s\n", lattask_error_message());
    for (int i = 0; i < count; i++) {
        if (lattask_graph_status(graph, all[i].flow_node) == LATTASK_OK &&
            lattask_graph_status(graph, all[i].pion_node) == LATTASK_OK)
            printf("%s: Q = %.17g, C(1) = %.17g\n", argv[1 + i], all[i].topology[1], all[i].correlator[1]);
        lattask_gauge_file_close(all[i].file);
    }
    lattask_graph_free(graph);
    lattask_stop(runtime);
    free(all);
    return status == LATTASK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
