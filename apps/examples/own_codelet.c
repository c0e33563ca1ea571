/* An application's own StarPU codelet in lattask's graph: how localized a quark propagator is, at several
 * masses. Each mass is a node, and they share one set of links. */
#include <lattask/lattask.h>

#include <starpu.h>

#include <stdio.h>
#include <stdlib.h>

enum { L = 4, T = 8, REALS = 6, SWEEPS = 5, MASSES = 3 };
enum { DENSITY, DENSITY_SQUARED, SUMS };

/* The sums of |x|^2 and |x|^4 over each plane of one tile. With a `cuda_funcs` it would run on GPUs too. */
static void moments_on_cpu(void *buffers[], void *argument)
{
    const lattask_tile *tile = argument;
    const double *x =
        (const double *)STARPU_VARIABLE_GET_PTR(buffers[0]);      // NOLINT(performance-no-int-to-ptr)
    double *sums = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]); // NOLINT(performance-no-int-to-ptr)
    for (int plane = 0; plane < tile->extent[2] * tile->extent[3]; plane++, sums += SUMS) {
        sums[DENSITY] = sums[DENSITY_SQUARED] = 0;
        for (int n = 0; n < tile->extent[0] * tile->extent[1]; n++) {
            const int site[] = {n % tile->extent[0], n / tile->extent[0], plane % tile->extent[2],
                                plane / tile->extent[2]};
            const double *reals = x + lattask_site_offset(tile, site, REALS, LATTASK_BOTH);
            double density = 0;
            for (size_t k = 0; k < REALS; k++)
                density += reals[k * LATTASK_STRIDE] * reals[k * LATTASK_STRIDE];
            sums[DENSITY] += density;
            sums[DENSITY_SQUARED] += density * density;
        }
    }
}

static struct starpu_codelet moments = {
    .name = "moments", .cpu_funcs = {moments_on_cpu}, .nbuffers = 2, .modes = {STARPU_R, STARPU_W}};

struct quark {
    lattask_staggered *links;
    lattask_field *source;
    double mass;
    double sums[1 + T][SUMS]; /* the totals, and then by time slice */
};

static lattask_status measure(void *context)
{
    struct quark *quark = context;
    lattask_lattice *lattice = lattask_field_lattice(quark->source);
    lattask_solve_report report;
    lattask_codelet_call call = LATTASK_CODELET_CALL;
    call.codelet = &moments;
    call.sums = SUMS;
    lattask_status status = lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &call.fields[0]);
    status = status ? status : lattask_result_create(lattice, &call.result);
    status = status ? status
                    : lattask_staggered_solve(quark->links, quark->mass, call.fields[0], quark->source, NULL,
                                              &report);
    status = status ? status : lattask_codelet_submit(&call);
    status = status ? status : lattask_result_wait(call.result, &quark->sums[0][0], (size_t)(1 + T) * SUMS);
    lattask_result_free(call.result);
    lattask_field_free(call.fields[0]);
    return status;
}

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    lattask_runtime *runtime;
    lattask_lattice *lattice;
    lattask_field *gauge, *source;
    lattask_staggered *links;
    check(lattask_start(NULL, &runtime));
    check(lattask_lattice_create(runtime, (const int[]){L, L, L, T}, NULL, &lattice));
    check(lattask_gauge_create(lattice, LATTASK_DOUBLE, &gauge));
    for (uint32_t sweep = 0; sweep < SWEEPS; sweep++)
        check(lattask_heat_bath(gauge, 6.0, 1, sweep));
    check(lattask_staggered_create(gauge, NULL, &links));
    check(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &source));
    check(lattask_point_source(source, (const int[]){0, 0, 0, 0}));

    lattask_graph *graph;
    struct quark quarks[MASSES];
    check(lattask_graph_create(runtime, &graph));
    for (int i = 0; i < MASSES; i++) {
        quarks[i] = (struct quark){links, source, .mass = 0.1 * (1 << 2 * i)};
        lattask_node node = LATTASK_NODE;
        node.run = measure;
        node.context = &quarks[i];
        check(lattask_graph_add(graph, &node, NULL));
    }
    check(lattask_graph_run(graph, NULL));
    for (int i = 0; i < MASSES; i++) {
        const double *totals = quarks[i].sums[0];
        printf("m = %.1f: the propagator fills %.4f sites\n", quarks[i].mass,
               totals[DENSITY] * totals[DENSITY] / totals[DENSITY_SQUARED]);
    }

    lattask_graph_free(graph);
    lattask_field_free(source);
    lattask_staggered_free(links);
    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    return EXIT_SUCCESS;
}
