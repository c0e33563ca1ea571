/* Files of eigenpairs pass between one process and several ranks, for which this program starts itself. */
#include "tests/operators/io/eigenpairs.h"

#include <mpi.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AS_A_RANK "--as-a-rank"

/* A plane of a vector covers whole pages of the file, and shares two. */
static const int WIDE[4] = {20, 22, 4, 6};
enum { COUNT = 14 };

static const char *folder; /* that the ranks share */

static lattask_operator *operator_on(int z_tiles, int t_tiles)
{
    return identity_on(make_setting(WIDE, z_tiles, t_tiles, LATTASK_DOUBLE), LATTASK_VECTOR, LATTASK_ODD);
}

static void copy_and_refuse(void)
{
    MPI_Comm world = MPI_COMM_WORLD;
    lattask_runtime_options options = test_runtime_options();
    options.communicator = &world;
    REQUIRE_OK(restart_test_runtime(&options));
    lattask_operator *a = operator_on(1, 3);
    check_pairs_refused(test_format("%s/damaged", folder), a, LATTASK_ERROR_CHECKSUM, "eigenvector 13");
    const lattask_eigenpairs *pairs = read_pairs(test_format("%s/first", folder), a);
    REQUIRE_OK(lattask_eigenpairs_write(pairs, test_format("%s/copied", folder), "text"));
    REQUIRE_OK(lattask_eigenpairs_write(sample_pairs(operator_on(2, 2), LATTASK_DOUBLE, COUNT),
                                        test_format("%s/made", folder), "text"));
}

static void ranks_read_and_write_one_process_bytes(void)
{
    const blob file = file_of_pairs(sample_pairs(operator_on(1, 1), LATTASK_DOUBLE, COUNT), "first", "text"),
               damaged = copy_of(file.bytes, file.size);
    damaged.bytes[file.size - 1000] ^= 1;
    save("damaged", damaged);
    for (int ranks = 2; ranks <= 3; ranks++) {
        const char *line =
            test_format(MPIRUN " -n %d /proc/%d/exe " AS_A_RANK " '%s'", ranks, getpid(), scratch_folder());
        REQUIRE(system(line) == 0); // NOLINT(cert-env33-c)
        CHECK(same_bytes(load(scratch_path("copied")), file));
        CHECK(same_bytes(load(scratch_path("made")), file));
        CHECK(unlink(scratch_path("copied")) == 0 && unlink(scratch_path("made")) == 0);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], AS_A_RANK) != 0)
        return run_suite(&TEST(ranks_read_and_write_one_process_bytes), 1, argc, argv);
    folder = argv[2];
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading);
    const int status = run_suite(&TEST(copy_and_refuse), 1, 1, argv);
    MPI_Finalize();
    return status;
}
