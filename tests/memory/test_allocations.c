/* Fails the allocations of the runtime, of graphs and of files. */
#include "operators/eigen/pairs.h"
#include "runtime/base/error.h"
#include "tests/memory/allocator.h"
#include "tests/memory/job.h"

static void start(job *own)
{
    lattask_runtime_options options = test_runtime_options();
    options.trace = true;
    lattask_runtime *runtime = NULL;
    lattask_lattice *lattice = NULL;
    lattask_field *gauge = NULL;
    lattask_trace *trace = NULL;
    own->result = NULL;
    (void)(did(own, lattask_start(&options, &runtime)) &&
           did(own, lattask_calibrate(runtime, "plaquette", 2)) &&
           did(own, lattask_lattice_create(runtime, DIMS, (int[]){1, 2}, &lattice)) &&
           did(own, lattask_result_create(lattice, &own->result)) &&
           did(own, lattask_gauge_create(lattice, LATTASK_SINGLE, &gauge)) && measured(own, gauge) &&
           did(own, lattask_trace_take(runtime, &trace)));
    lattask_trace_free(trace);
    lattask_field_free(gauge);
    lattask_result_free(own->result);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
}

static void starting(void)
{
    job usual = {0};
    stop_test_runtime();
    start(&usual);
    REQUIRE(usual.status == LATTASK_OK && usual.values[0] == 1);
    long number = 0;
    for (bool failed = true; failed; number++) {
        job own = {0};
        fail_allocation(number);
        start(&own);
        failed = allocation_has_failed();
        CHECK_THAT(own.status == LATTASK_OK ? own.values[0] == 1
                                            : failed && own.status == LATTASK_ERROR_MEMORY,
                   "allocation %ld: status %d: %s", number, own.status, own.message);
    }
    CHECK(number > 2);
}

static void write_and_read(job *own)
{
    lattask_gauge_write_options options = LATTASK_GAUGE_WRITE_OPTIONS;
    options.format = (lattask_format)own->variant;
    lattask_gauge_file *file = NULL;
    lattask_field *gauge = NULL;
    (void)(did(own, lattask_gauge_file_write(own->gauge, own->path, &options)) &&
           did(own, lattask_gauge_file_open_as(own->path, DIMS, &file)) &&
           did(own, lattask_gauge_file_read(file, own->lattice, NULL, &gauge)) && measured(own, gauge));
    lattask_field_free(gauge);
    lattask_gauge_file_close(file);
}

static void save_a_propagator(job *own)
{
    lattask_field *wall = NULL;
    lattask_propagator read = {0};
    (void)(did(own, lattask_vector_create(own->lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &wall)) &&
           did(own, lattask_wall_source(wall, 1, 2, 0)) &&
           did(own,
               lattask_propagator_write(&(lattask_propagator){wall, wall, 0, 1}, own->path, 64, "text")) &&
           did(own, lattask_propagator_read(own->path, own->lattice, &read)) &&
           did(own, lattask_dot(read.source, read.solution, own->result)) &&
           did(own, lattask_result_wait(own->result, own->values, 2)));
    lattask_field_free(wall);
    lattask_field_free(read.source);
    lattask_field_free(read.solution);
}

static void save_eigenpairs(job *own)
{
    const lattask_staggered_options quarks = action_options(LATTASK_NAIVE);
    lattask_staggered *links = NULL;
    lattask_operator *a = NULL;
    lattask_subspace *vectors = NULL;
    lattask_eigenpairs *pairs = NULL, *read = NULL;
    if (did(own, lattask_staggered_create(own->gauge, &quarks, &links)) &&
        did(own, lattask_staggered_operator(links, 1, LATTASK_EVEN, &a)) &&
        did(own, lattask_subspace_create(lattask_operator_space(a), LATTASK_SINGLE, 1, &vectors)) &&
        (pairs = lt_eigenpairs_new(vectors)) != NULL)
        pairs->signature = lt_signature_of(a);
    if (did(own, lt_finish()) && did(own, lattask_eigenpairs_write(pairs, own->path, "text")) &&
        did(own, lattask_eigenpairs_inspect(own->path,
                                            &(lattask_eigen_header){.size = sizeof(lattask_eigen_header)})) &&
        did(own, lattask_eigenpairs_read(own->path, a, &read)))
        own->values[0] = read->signature.spread;
    lattask_eigenpairs_free(read);
    lattask_eigenpairs_free(pairs);
    lattask_operator_free(a);
    lattask_staggered_free(links);
}

static void files(void)
{
    for (int format = LATTASK_FORMAT_ILDG; format <= LATTASK_FORMAT_NERSC; format++)
        fail_each(write_and_read, 2, format);
    fail_each(write_and_read, 2, LATTASK_FORMAT_OPENQCD);
    fail_each(save_a_propagator, 2, 0);
    fail_each(save_eigenpairs, 1, 0);
}

static lattask_status measure_in_node(void *context)
{
    job *own = context;
    const lattask_status status = lattask_plaquette(own->gauge, own->result);
    return status != LATTASK_OK ? status : lattask_result_wait(own->result, own->values, 2);
}

static void run_a_graph(job *own)
{
    lattask_node first = LATTASK_NODE;
    first.run = measure_in_node;
    first.context = own;
    lattask_node second = first;
    second.after = (int[]){0};
    second.after_count = 1;
    second.name = "second";
    const lattask_job whole = {sizeof whole, "job", .dims = {4, 4, 4, 4}};
    lattask_graph *graph = NULL;
    (void)(did(own, lattask_graph_create(own->runtime, &graph)) &&
           did(own, lattask_graph_add_job(graph, &whole, &second.job)) &&
           did(own, lattask_graph_add(graph, &first, NULL)) &&
           did(own, lattask_graph_add(graph, &second, NULL)) && did(own, lattask_graph_run(graph, NULL)));
    lattask_graph_free(graph);
}

static void graphs(void)
{
    fail_each(run_a_graph, 2, 0);
}

TEST_SUITE(TEST(starting), TEST(files), TEST(graphs))
