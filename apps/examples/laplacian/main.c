/* An operator of one's own, the covariant Laplacian plus a mass, solved by CG and by a preconditioned GCR:
 *
 *     example_laplacian FILE MASS [STOUT_STEPS] */
#include "kernel.h"

#include <lattask/lattask.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

struct scalar_particle {
    lattask_field *gauge[2]; /* in double and in single precision */
    double mass;
};

static lattask_status apply(void *context, const lattask_product *product)
{
    const struct scalar_particle *particle = context;
    lattask_field *gauge = particle->gauge[lattask_field_describe(product->in)->precision];
    const struct laplacian op = {lattask_write(product->out), lattask_read_axes(product->in, 1),
                                 lattask_read_axes(gauge, 1), particle->mass};
    return lattask_submit(&laplacian_codelet, &op, sizeof op, product->dot, NULL);
}

/* From the trace since its last call: how long the tasks took from first to last, and how much of that their
 * workers were busy. */
static void print_times(lattask_runtime *runtime)
{
    lattask_trace *trace;
    check(lattask_trace_take(runtime, &trace));
    double start = INFINITY, end = 0, busy = 0;
    for (size_t i = 0; i < lattask_trace_describe(trace)->tasks; i++) {
        const lattask_traced_task *task = lattask_trace_task(trace, i);
        start = fmin(start, task->start);
        end = fmax(end, task->end);
        busy += task->end - task->start;
    }
    const lattask_runtime_info *info = lattask_runtime_describe(runtime);
    const int workers = info->gpus > 0 ? info->gpus : info->cpu_workers;
    printf("    %.4f s, with the %s busy for %.1f%%\n", end - start, info->gpus > 0 ? "GPUs" : "cores",
           100 * busy / workers / (end - start));
    lattask_trace_free(trace);
}

/* The first solve also tunes the kernels and makes the solver's workspace, so the second is timed. */
static bool solve(lattask_runtime *runtime, const char *name, lattask_operator *solver, lattask_field *x,
                  lattask_field *b)
{
    lattask_solve_report report;
    lattask_trace *untimed;
    check(lattask_solve(solver, x, b, &report));
    check(lattask_trace_take(runtime, &untimed));
    lattask_trace_free(untimed);
    check(lattask_solve(solver, x, b, &report));
    printf("%s: %d iterations, true residual %.2g\n", name, report.iterations, report.true_residual);
    print_times(runtime);

    lattask_result *result;
    double overlap[2];
    check(lattask_result_create(lattask_field_lattice(x), &result));
    check(lattask_dot(b, x, result));
    check(lattask_result_wait(result, overlap, 2));
    lattask_result_free(result);
    printf("    (b, x) = %.17g\n", overlap[0]);
    return report.converged;
}

static bool solve_both_ways(lattask_runtime *runtime, struct scalar_particle *particle)
{
    lattask_operator_definition definition = LATTASK_OPERATOR_DEFINITION;
    definition.space.lattice = lattask_field_lattice(particle->gauge[LATTASK_DOUBLE]);
    definition.space.kind = LATTASK_VECTOR;
    definition.flags = LATTASK_POSITIVE | LATTASK_GIVES_DOT;
    definition.precision = LATTASK_SINGLE;
    definition.apply = apply;
    definition.context = particle;
    lattask_operator *a, *cg, *few_steps, *gcr;
    check(lattask_operator_create(&definition, &a));

    lattask_solve_options options = LATTASK_SOLVE_OPTIONS;
    options.solver = LATTASK_CG;
    check(lattask_solver_create(a, NULL, &options, &cg));
    options.steps = 8;
    check(lattask_solver_create(a, NULL, &options, &few_steps));
    options.solver = LATTASK_GCR;
    options.steps = 0;
    check(lattask_solver_create(a, few_steps, &options, &gcr));

    lattask_field *x, *b;
    check(lattask_field_create(definition.space, LATTASK_DOUBLE, 1, &x));
    check(lattask_field_create(definition.space, LATTASK_DOUBLE, 1, &b));
    check(lattask_noise(b, LATTASK_Z2, 1, 0));
    const bool converged =
        solve(runtime, "CG", cg, x, b) && solve(runtime, "GCR over 8 steps of CG", gcr, x, b);

    lattask_field_free(x);
    lattask_field_free(b);
    lattask_operator_free(gcr);
    lattask_operator_free(few_steps);
    lattask_operator_free(cg);
    lattask_operator_free(a);
    return converged;
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fprintf(stderr, "Usage: %s FILE MASS [STOUT_STEPS]\n", argv[0]);
        return EXIT_FAILURE;
    }
    struct scalar_particle particle = {.mass = strtod(argv[2], NULL)};
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.trace = true;
    lattask_runtime *runtime;
    lattask_gauge_file *file;
    lattask_lattice *lattice;
    check(lattask_gauge_file_open(argv[1], &file));
    check(lattask_start(&options, &runtime));
    check(lattask_lattice_create(runtime, lattask_gauge_file_describe(file)->dims, NULL, &lattice));
    check(lattask_gauge_file_read(file, lattice, NULL, &particle.gauge[LATTASK_DOUBLE]));
    if (argc == 4) {
        lattask_smoother *smoother;
        check(lattask_smoother_create(particle.gauge[LATTASK_DOUBLE], &smoother));
        check(lattask_smear(smoother, NULL, (int)strtol(argv[3], NULL, 10)));
        lattask_smoother_free(smoother);
    }
    check(lattask_gauge_create(lattice, LATTASK_SINGLE, &particle.gauge[LATTASK_SINGLE]));
    check(lattask_field_copy(particle.gauge[LATTASK_SINGLE], particle.gauge[LATTASK_DOUBLE]));

    const bool converged = solve_both_ways(runtime, &particle);

    lattask_field_free(particle.gauge[LATTASK_SINGLE]);
    lattask_field_free(particle.gauge[LATTASK_DOUBLE]);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    lattask_gauge_file_close(file);
    return converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
