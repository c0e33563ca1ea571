#include "ranks.h"

#include <stdlib.h>

static int own_rank, rank_count = 1;

int app_rank(void)
{
    return own_rank;
}

int app_rank_count(void)
{
    return rank_count;
}

/* As Open MPI, MPICH and Slurm tell it. Starting MPI for one process would only cost time. */
static bool has_company(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *const count = getenv(names[i]);
        if (count)
            return strtol(count, NULL, 10) > 1;
    }
    return false;
}

#ifdef APP_HAVE_MPI

#include <mpi.h>

/* Duplicates, whose messages meet none of a loaded policy's. A rank that has failed alone may call on the
 * first while the others start a runtime on the second. */
static MPI_Comm own_world, runtimes_world;

static void join(MPI_Comm communicator)
{
    MPI_Comm_dup(communicator, &own_world);
    MPI_Comm_dup(communicator, &runtimes_world);
    MPI_Comm_rank(own_world, &own_rank);
    MPI_Comm_size(own_world, &rank_count);
}

static void leave(void)
{
    MPI_Comm_free(&own_world);
    MPI_Comm_free(&runtimes_world);
}

void app_ranks_adopt(const void *communicator)
{
    if (rank_count > 1)
        leave();
    own_rank = 0;
    rank_count = 1;
    if (communicator)
        join(*(const MPI_Comm *)communicator);
    if (communicator && rank_count == 1)
        leave();
}

static void finalize(void)
{
    leave();
    MPI_Finalize();
}

bool app_ranks_begin(struct failure *failure)
{
    int threading = 0;
    if (!has_company())
        return true;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading);
    join(MPI_COMM_WORLD);
    if (rank_count == 1)
        finalize();
    return rank_count == 1 || threading == MPI_THREAD_MULTIPLE ||
           FAIL(failure, "this MPI lacks MPI_THREAD_MULTIPLE");
}

int app_ranks_end(int status)
{
    if (rank_count > 1 && status != STATUS_DONE) {
        MPI_Barrier(own_world); /* the first has had its say */
        _Exit(status);
    }
    if (rank_count > 1)
        finalize();
    return status;
}

const void *app_communicator(void)
{
    return rank_count > 1 ? &runtimes_world : NULL;
}

struct group app_all_ranks(void)
{
    return (struct group){rank_count > 1 ? &own_world : NULL};
}

#else

bool app_ranks_begin(struct failure *failure)
{
    return !has_company() ||
           FAIL(failure, "this is one of several ranks, but this build of lattask has no MPI");
}

void app_ranks_adopt(const void *communicator)
{
    (void)communicator;
}

int app_ranks_end(int status)
{
    return status;
}

const void *app_communicator(void)
{
    return NULL;
}

struct group app_all_ranks(void)
{
    return (struct group){NULL};
}

#endif
