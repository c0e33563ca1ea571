#include "ranks.h"

#include "call.h"

#include <stdlib.h>

#ifdef MILC_HAVE_MPI

#include <mpi.h>

static MPI_Comm of_milc;
static int count = 1;

/* MILC asks for MPI_THREAD_SINGLE, and exits on any other answer. But lattask sends halos from a thread of
 * its own. The linker finds this library before MPI, whose profiling interface is there for such wrappers. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    const int status = PMPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, provided);
    if (status == MPI_SUCCESS && *provided > required)
        *provided = required;
    return status;
}

/* That thread must end first, and MILC skips qudaFinalize() where it gives up. */
int MPI_Finalize(void)
{
    qudaFinalize();
    return PMPI_Finalize();
}

void qudaSetMPICommHandle(void *communicator)
{
    count = 1;
    if (communicator == NULL)
        return;
    of_milc = *(const MPI_Comm *)communicator;
    MPI_Comm_size(of_milc, &count);
}

const void *milc_communicator(void)
{
    return count > 1 ? &of_milc : NULL;
}

int milc_largest_on_any_rank(int value)
{
    if (count > 1)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, of_milc);
    return value;
}

void milc_end_all_ranks(void)
{
    if (count > 1)
        MPI_Abort(of_milc, EXIT_FAILURE);
    _Exit(EXIT_FAILURE);
}

#else

void qudaSetMPICommHandle(void *communicator)
{
    (void)communicator;
}

const void *milc_communicator(void)
{
    return NULL;
}

int milc_largest_on_any_rank(int value)
{
    return value;
}

void milc_end_all_ranks(void)
{
    _Exit(EXIT_FAILURE);
}

#endif
