/* The Wilson loop W(2, 2) of a gauge file, by a kernel of one's own. Devices, tiles and MPI ranks change no
 * bit:
 *
 *     [mpirun -n RANKS] example_wilson_loop FILE [all|cpu|gpu [Z_TILES T_TILES]] */
#include "kernel.h"

#include <lattask/lattask.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(lattask_status status)
{
    if (status != LATTASK_OK) {
        fprintf(stderr, "%s\n", lattask_error_message());
        exit(EXIT_FAILURE);
    }
}

/* The mean of Re Tr / 3 over the sites and the three planes. */
static double wilson_loop(lattask_field *gauge, int r, int t)
{
    lattask_lattice *lattice = lattask_field_lattice(gauge);
    const struct wilson_loop loop = {lattask_read_box(gauge, r > t ? r : t), r, t};
    lattask_result *result;
    double sum;
    check(lattask_result_create(lattice, &result));
    check(lattask_submit(&wilson_loop_codelet, &loop, sizeof loop, result, NULL));
    check(lattask_result_wait(result, &sum, 1));
    lattask_result_free(result);
    return sum / (9 * (double)lattask_lattice_volume(lattice));
}

static void measure(const char *path, const lattask_runtime_options *options, const int tiles[2])
{
    lattask_runtime *runtime;
    lattask_gauge_file *file;
    lattask_lattice *lattice;
    lattask_field *gauge;
    check(lattask_gauge_file_open(path, &file));
    check(lattask_start(options, &runtime));
    check(lattask_lattice_create(runtime, lattask_gauge_file_describe(file)->dims, tiles, &lattice));
    check(lattask_gauge_file_read(file, lattice, NULL, &gauge));

    const double loop = wilson_loop(gauge, 2, 2);
    const lattask_runtime_info *info = lattask_runtime_describe(runtime);
    if (info->rank == 0) {
        fprintf(stderr, "ranks: %d, GPUs: %d, CPU workers: %d (%s), tiles: %dx%d\n", info->ranks, info->gpus,
                info->cpu_workers, info->simd, lattask_lattice_tiles(lattice)[0],
                lattask_lattice_tiles(lattice)[1]);
        printf("W(2, 2) = %.17g = %a\n", loop, loop);
    }

    lattask_field_free(gauge);
    lattask_lattice_free(lattice);
    lattask_stop(runtime);
    lattask_gauge_file_close(file);
}

static bool choose_devices(const char *word, lattask_devices *devices)
{
    static const char *const words[] = {
        [LATTASK_DEVICES_ALL] = "all", [LATTASK_DEVICES_CPU] = "cpu", [LATTASK_DEVICES_GPU] = "gpu"};
    for (*devices = LATTASK_DEVICES_ALL; *devices <= LATTASK_DEVICES_GPU; ++*devices)
        if (strcmp(word, words[*devices]) == 0)
            return true;
    return false;
}

int main(int argc, char **argv)
{
    lattask_runtime_options options = LATTASK_RUNTIME_OPTIONS;
    if (argc != 2 && ((argc != 3 && argc != 5) || !choose_devices(argv[2], &options.devices))) {
        fprintf(stderr, "Usage: %s FILE [all|cpu|gpu [Z_TILES T_TILES]]\n", argv[0]);
        return EXIT_FAILURE;
    }
    int tiles[2] = {0, 0};
    for (int axis = 0; argc == 5 && axis < 2; axis++)
        tiles[axis] = (int)strtol(argv[3 + axis], NULL, 10);

#ifdef WITH_MPI
    int threading, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_size(world, &ranks);
    options.communicator = ranks > 1 ? &world : NULL;
#endif
    measure(argv[1], &options, tiles);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return EXIT_SUCCESS;
}
