#include "modes.h"

#include <math.h>
#include <stdlib.h>

enum { VECTORS = 96 };

static bool make_noise(struct workbench *bench, int count)
{
    struct job *const job = bench->job;
    const lattask_space space = {job->lattice, LATTASK_VECTOR, LATTASK_EVEN};
    bool done =
        app_job_try(job, lattask_subspace_create(space, bench->which->precision, count, &bench->subspace));
    for (int first = 0; done && first < count; first += LATTASK_PANEL) {
        lattask_field *noise = NULL;
        const int members = count - first < LATTASK_PANEL ? count - first : LATTASK_PANEL;
        done = app_job_try(job, lattask_field_create(space, bench->which->precision, members, &noise)) &&
               app_job_try(job, lattask_noise(noise, LATTASK_Z2, SEED, (uint32_t)first)) &&
               app_job_try(job, lattask_subspace_set(bench->subspace, first, noise));
        lattask_field_free(noise);
    }
    return done;
}

static bool make_matrix(struct workbench *bench, size_t numbers)
{
    bench->matrix = calloc(numbers, sizeof *bench->matrix);
    return bench->matrix || FAIL(&bench->job->failure, "out of memory for a matrix");
}

/* The matrix is Fourier's, which keeps the vectors' size. Room for a Gram matrix follows it. */
bool app_prepare_subspace(struct workbench *bench)
{
    if (!make_matrix(bench, (size_t)4 * VECTORS * VECTORS))
        return false;
    for (ptrdiff_t k = 0; k < (ptrdiff_t)VECTORS * VECTORS; k++) {
        const int power = (int)(k / VECTORS * (k % VECTORS));
        bench->matrix[2 * k] = cos(2 * M_PI * power / VECTORS) / sqrt(VECTORS);
        bench->matrix[2 * k + 1] = sin(2 * M_PI * power / VECTORS) / sqrt(VECTORS);
    }
    return make_noise(bench, VECTORS);
}

int app_run_gram(struct workbench *bench, int count)
{
    double *const gram = bench->matrix + (ptrdiff_t)2 * VECTORS * VECTORS;
    bool done = true;
    for (int i = 0; done && i < count; i++)
        done = app_job_try(bench->job, lattask_subspace_gram(bench->subspace, bench->subspace, gram));
    return done ? count : 0;
}

int app_run_rotation(struct workbench *bench, int count)
{
    bool done = true;
    for (int i = 0; done && i < count; i++)
        done = app_job_try(bench->job, lattask_subspace_rotate(bench->subspace, bench->matrix, VECTORS));
    for (int panel = 0; done && panel < VECTORS / LATTASK_PANEL; panel++)
        done = app_job_try(bench->job, lattask_field_wait(lattask_subspace_panel(bench->subspace, panel)));
    return done ? count : 0;
}

/* The matrix has the eigenvalues, and then room for the correlators. */
bool app_prepare_all_to_all(struct workbench *bench)
{
    const int correlators = 2 * BENCH_MESONS * lattask_lattice_dims(bench->job->lattice)[3];
    if (!make_matrix(bench, (size_t)bench->vectors + (size_t)correlators))
        return false;
    for (int i = 0; i < bench->vectors; i++)
        bench->matrix[i] = 1 + i;
    return app_workbench_links(bench) && make_noise(bench, bench->vectors);
}

int app_run_all_to_all(struct workbench *bench, int count)
{
    const double mass = 0.01;
    lattask_staggered_meson mesons[BENCH_MESONS];
    bool done = true;
    for (int i = 0; done && i < BENCH_MESONS; i++) {
        done = app_job_try(bench->job, lattask_spin_taste_named(bench->which->mesons[i], &mesons[i].source));
        mesons[i].sink = mesons[i].source;
    }
    lattask_all_to_all_options options = LATTASK_ALL_TO_ALL_OPTIONS;
    options.mesons = mesons;
    options.meson_count = BENCH_MESONS;
    options.gauge = bench->rough;
    for (int i = 0; done && i < count; i++)
        done = app_job_try(bench->job,
                           lattask_subspace_all_to_all(bench->links[0], bench->subspace, bench->matrix, 1,
                                                       &mass, &options, bench->matrix + bench->vectors));
    return done ? count : 0;
}

int app_run_eigensolve(struct workbench *bench, int count)
{
    struct job *const job = bench->job;
    const int modes = bench->which->modes;
    lattask_operator *a = NULL;
    bool done = app_job_try(job, lattask_staggered_operator(bench->thermal_links, 0, LATTASK_EVEN, &a));
    for (int i = 0; done && i < count; i++) {
        lattask_eigenpairs_free(bench->modes);
        done = app_job_try(job, lattask_eigensolve(a, modes, NULL, &bench->modes)) &&
               (lattask_eigenpairs_describe(bench->modes)->converged == modes ||
                FAIL(&job->failure, "the modes of %s did not converge", bench->which->name));
    }
    lattask_operator_free(a);
    return done ? count : 0;
}
