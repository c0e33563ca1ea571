/* For suites whose program starts itself on several MPI ranks. */
#ifndef LATTASK_TESTS_RANKS_H
#define LATTASK_TESTS_RANKS_H

#include "tests/support/harness.h"

#include <mpi.h>

#include <stdlib.h>
#include <unistd.h>

/* The scratch folder of the test that has started the ranks; NULL in that test's own process. */
static inline const char *ranks_folder(void)
{
    return getenv("LATTASK_TEST_RANKS_FOLDER");
}

/* Runs one of the ranks' tests, by its name. */
static inline void run_on_ranks(int ranks, const char *test)
{
    const char *line = test_format("LATTASK_TEST_RANKS_FOLDER='%s' " MPIRUN " -n %d /proc/%d/exe %s",
                                   scratch_folder(), ranks, getpid(), test);
    CHECK_THAT(system(line) == 0, "%s on %d ranks", test, ranks); // NOLINT(cert-env33-c)
}

/* Replaces the shared runtime by one that spreads its lattices over all the ranks. */
static inline void spread_test_runtime(lattask_runtime_options options)
{
    MPI_Comm world = MPI_COMM_WORLD;
    options.communicator = &world;
    REQUIRE_OK(restart_test_runtime(&options));
}

static inline int run_suite_as_a_rank(const test_case *tests, size_t count, int argc, char **argv)
{
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading);
    const int status = run_suite(tests, count, argc, argv);
    MPI_Finalize();
    return status;
}

#endif
