/* Makes the MPI library take the mock's pointers, where MOCK_AWARE says so. StarPU-MPI asks Open MPI's way.
 */
#include "tests/mock/mock.h"

#ifdef WITH_MPI

#include <mpi.h>

static bool is_aware;

int MPIX_Query_cuda_support(void);

int MPIX_Query_cuda_support(void)
{
    return is_aware = mock_setting("MOCK_AWARE", 0);
}

static void *reach(const void *buffer)
{
    if (mock_gpu_of(buffer) != MOCK_HOST && !is_aware)
        mock_forbid("a GPU's pointer in an MPI that does not know CUDA");
    mock_counts.gpu_messages += mock_gpu_of(buffer) != MOCK_HOST;
    return mock_host_address(buffer);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Isend(reach(buf), count, datatype, dest, tag, comm, request);
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request)
{
    return PMPI_Issend(reach(buf), count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    return PMPI_Irecv(reach(buf), count, datatype, source, tag, comm, request);
}

#endif
