#include "modes.h"

#include <math.h>
#include <stdlib.h>

enum { VECTORS = 96 };

/* The matrix is Fourier's, which keeps the vectors' size. Room for a Gram matrix follows it. */
bool app_prepare_subspace(struct workbench *bench)
{
    struct job *const job = bench->job;
    bench->matrix = calloc((size_t)4 * VECTORS * VECTORS, sizeof *bench->matrix);
    if (!bench->matrix)
        return FAIL(&job->failure, "out of memory for a matrix");
    for (ptrdiff_t k = 0; k < (ptrdiff_t)VECTORS * VECTORS; k++) {
        const int power = (int)(k / VECTORS * (k % VECTORS));
        bench->matrix[2 * k] = cos(2 * M_PI * power / VECTORS) / sqrt(VECTORS);
        bench->matrix[2 * k + 1] = sin(2 * M_PI * power / VECTORS) / sqrt(VECTORS);
    }
    const lattask_space space = {job->lattice, LATTASK_VECTOR, LATTASK_EVEN};
    bool done =
        app_job_try(job, lattask_subspace_create(space, bench->which->precision, VECTORS, &bench->subspace));
    for (int panel = 0; done && panel < VECTORS / LATTASK_PANEL; panel++)
        done = app_job_try(job, lattask_noise(lattask_subspace_panel(bench->subspace, panel), LATTASK_Z2,
                                              SEED, (uint32_t)panel * LATTASK_PANEL));
    return done;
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
