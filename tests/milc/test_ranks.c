/* The back end on two ranks, which start MPI as MILC does. */
#include "tests/milc/caller.h"
#include "tests/milc/calls.h"
#include "tests/support/ranks.h"

static void start_on_grid(int cut)
{
    MPI_Comm world = MPI_COMM_WORLD;
    caller.grid[cut] = 2;
    MPI_Comm_rank(world, &caller.rank);
    qudaSetMPICommHandle(&world);
    start_back_end(CALLER_DIMS);
}

/* The blocks are 3 sites long, and the second starts on an odd site. */
static void cut_along_x(void)
{
    start_on_grid(0);
    check_fat_links();
    check_renewal();
    check_dslash();
    check_shifts();
    check_gauge_dynamics();
}

static void cut_along_t(void)
{
    caller.precision = 1;
    start_on_grid(3);
    check_dslash();
    check_renewal();
    check_observables();
}

static void blocks_may_have_odd_extents(void)
{
    run_on_ranks(2, "cut_along_x");
}

static void blocks_may_be_tiles(void)
{
    run_on_ranks(2, "cut_along_t");
}

int main(int argc, char **argv)
{
    if (ranks_folder() == NULL)
        return run_suite((const test_case[]){TEST(blocks_may_have_odd_extents), TEST(blocks_may_be_tiles)}, 2,
                         argc, argv);
    int threading = -1;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &threading);
    const int status = run_suite((const test_case[]){TEST(cut_along_x), TEST(cut_along_t)}, 2, argc, argv);
    MPI_Finalize();
    return threading == MPI_THREAD_SINGLE ? status : 1;
}
