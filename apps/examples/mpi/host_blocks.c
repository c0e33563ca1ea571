/* An MPI application with its own decomposition, here along x and y, hands lattask its blocks and gets back
 * its block of the solution. Any number of ranks that divides the lattice gives the same bits. */
#include <lattask/lattask.h>

#include <mpi.h>

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

enum { L = 4, T = 8, VOLUME = L * L * L * T };

static double complex links[VOLUME][4][3][3], source[VOLUME][3], solution[VOLUME][3];

/* The other ranks may be waiting for one that fails. */
static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static lattask_layout own_block(int rank, int ranks)
{
    const int along_x = ranks % 2 == 0 ? 2 : 1, along_y = ranks / along_x;
    lattask_layout block = LATTASK_LAYOUT;
    const int extent[] = {L / along_x, L / along_y, L, T},
              origin[] = {rank % along_x * extent[0], rank / along_x * extent[1], 0, 0};
    for (int mu = 0; mu < 4; mu++) {
        block.origin[mu] = origin[mu];
        block.extent[mu] = extent[mu];
    }
    return block;
}

/* Stands in for the application: links that permute the colours, and a source, all by the site's place in the
 * lattice. */
static size_t fill_arrays(const lattask_layout *block)
{
    const int *extent = block->extent, sites = extent[0] * extent[1] * L * T;
    for (int n = 0; n < sites; n++) {
        const int x = block->origin[0] + n % extent[0], y = block->origin[1] + n / extent[0] % extent[1];
        const int site = x + L * (y + L * (n / (extent[0] * extent[1])));
        for (int i = 0; i < 4 * 3; i++)
            links[n][i / 3][i % 3][(i + (site % 7 == i / 3)) % 3] = 1;
        source[n][site % 3] = 1 + site % 5;
    }
    return (size_t)sites;
}

int main(int argc, char **argv)
{
    int threading, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
    const lattask_layout block = own_block(rank, ranks);
    const size_t sites = fill_arrays(&block);

    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    options.communicator = &world;
    lattask_runtime *runtime;
    lattask_lattice *lattice;
    lattask_field *gauge, *b, *x;
    lattask_staggered *hisq;
    lattask_solve_report report;
    check(lattask_start(&options, &runtime));
    check(lattask_lattice_create(runtime, (const int[]){L, L, L, T}, NULL, &lattice));
    check(lattask_gauge_create(lattice, LATTASK_DOUBLE, &gauge));
    check(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &b));
    check(lattask_vector_create(lattice, LATTASK_DOUBLE, LATTASK_BOTH, 1, &x));
    check(lattask_field_import(gauge, links, sites * sizeof *links, &block));
    check(lattask_field_import(b, source, sites * sizeof *source, &block));
    check(lattask_staggered_create(gauge, NULL, &hisq));
    check(lattask_staggered_solve(hisq, 1, x, b, NULL, &report));
    check(lattask_field_export(x, solution, sites * sizeof *solution, &block));
    if (rank == ranks - 1)
        printf("x = %.17g at the last site, after %d iterations\n", creal(solution[sites - 1][0]),
               report.iterations);

    lattask_staggered_free(hisq);
    lattask_field_free(x);
    lattask_field_free(b);
    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    MPI_Finalize();
    return report.converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
