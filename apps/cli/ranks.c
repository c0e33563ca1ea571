#include "ranks.h"

#include "memory.h"
#include "progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

/* A duplicate, whose messages meet none of a library's or a loaded policy's. */
static MPI_Comm own_world;

static void join(MPI_Comm communicator)
{
    MPI_Comm_dup(communicator, &own_world);
    MPI_Comm_rank(own_world, &own_rank);
    MPI_Comm_size(own_world, &rank_count);
}

void app_ranks_adopt(const void *communicator)
{
    if (rank_count > 1)
        MPI_Comm_free(&own_world);
    own_rank = 0;
    rank_count = 1;
    if (communicator)
        join(*(const MPI_Comm *)communicator);
    if (communicator && rank_count == 1)
        MPI_Comm_free(&own_world);
}

static void finalize(void)
{
    MPI_Comm_free(&own_world);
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
    return rank_count > 1 ? &own_world : NULL;
}

/* Without taking a core from the workers. False where the time runs out. */
static bool meet(double seconds)
{
    const double end = app_wall_seconds() + seconds;
    MPI_Request request;
    int met = 0;
    MPI_Ibarrier(own_world, &request);
    while (MPI_Test(&request, &met, MPI_STATUS_IGNORE) == MPI_SUCCESS && !met && app_wall_seconds() < end)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return met;
}

static void follow(int rank, void *bytes, size_t size)
{
    MPI_Bcast(bytes, (int)size, MPI_BYTE, rank, own_world);
}

static int least_of(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, own_world);
    return value;
}

static void end_all(int status)
{
    MPI_Abort(own_world, status);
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

static bool meet(double seconds)
{
    return seconds > 0;
}

static void follow(int rank, void *bytes, size_t size)
{
    (void)rank, (void)bytes, (void)size;
}

static int least_of(int value)
{
    return value;
}

static void end_all(int status)
{
    exit(status);
}

#endif

void app_ranks_follow_first(void *bytes, size_t size)
{
    if (rank_count > 1 && meet(INFINITY))
        follow(0, bytes, size);
}

bool app_ranks_any(bool holds)
{
    return rank_count > 1 && meet(INFINITY) ? least_of(!holds) == 0 : holds;
}

/* A new copy of that rank's value, or NULL where it has none. */
static json_t *follow_json(int rank, const json_t *value)
{
    char *text = rank == own_rank ? json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(17)) : NULL;
    size_t size = text ? strlen(text) : 0;
    if (rank_count > 1)
        follow(rank, &size, sizeof size);
    text = text ? text : app_new(size, 1);
    if (rank_count > 1)
        follow(rank, text, size);
    json_t *const copy = json_loadb(text, size, 0, NULL);
    free(text);
    return copy;
}

json_t *app_ranks_copy_first(const json_t *value)
{
    app_ranks_any(false);
    return follow_json(0, value);
}

json_t *app_ranks_gather(const json_t *value)
{
    json_t *const all = json_array();
    app_ranks_any(false);
    for (int rank = 0; rank < rank_count; rank++)
        json_array_append_new(all, follow_json(rank, value));
    return all;
}

/* Returns the first rank that has failed, or their count. */
static int adopt_first_failure(struct failure *failure)
{
    const int first = least_of(failure->status != STATUS_DONE ? own_rank : rank_count);
    if (first < rank_count)
        follow(first, failure, sizeof *failure);
    return first;
}

bool app_ranks_share(struct failure *failure)
{
    if (rank_count > 1 && meet(INFINITY))
        adopt_first_failure(failure);
    return failure->status == STATUS_DONE;
}

static void die_of(const struct failure *failure)
{
    fprintf(stderr, "lattask: rank %d: %s\n", own_rank, failure->message);
    end_all((int)failure->status);
}

/* Later ranks wait longer, so that the first to give up is the only one. */
bool app_ranks_settle(struct failure *failure, bool is_last)
{
    const double patience = 3 + log2(1 + own_rank);
    const struct failure own = *failure;
    if (rank_count == 1)
        return own.status == STATUS_DONE;
    if (!meet(own.status != STATUS_DONE ? patience : (double)INFINITY))
        die_of(failure);
    const int first = adopt_first_failure(failure);
    if (first < rank_count && !is_last &&
        !least_of(own.status != STATUS_DONE && strcmp(own.message, failure->message) == 0)) {
        if (own_rank == first)
            die_of(failure);
        meet(INFINITY);
    }
    return first == rank_count;
}
