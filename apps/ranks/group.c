#include "group.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef APP_HAVE_MPI

#include <mpi.h>

static MPI_Comm communicator_of(struct group group)
{
    return *(const MPI_Comm *)group.communicator;
}

int app_group_rank(struct group group)
{
    int rank = 0;
    if (group.communicator)
        MPI_Comm_rank(communicator_of(group), &rank);
    return rank;
}

int app_group_size(struct group group)
{
    int size = 1;
    if (group.communicator)
        MPI_Comm_size(communicator_of(group), &size);
    return size;
}

struct group app_group_split(struct group all, int size)
{
    MPI_Comm *const own = size > 1 ? app_new(1, sizeof(MPI_Comm)) : NULL;
    if (own)
        MPI_Comm_split(communicator_of(all), app_group_rank(all) / size, 0, own);
    return (struct group){own};
}

void app_group_free(struct group group)
{
    if (group.communicator)
        MPI_Comm_free((MPI_Comm *)group.communicator);
    free((void *)group.communicator);
}

/* False where the time runs out. */
static bool meet(struct group group, double seconds)
{
    const double end = app_wall_seconds() + seconds;
    MPI_Request request;
    int met = 0;
    MPI_Ibarrier(communicator_of(group), &request);
    while (MPI_Test(&request, &met, MPI_STATUS_IGNORE) == MPI_SUCCESS && !met && app_wall_seconds() < end)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    return met;
}

static void follow(struct group group, int rank, void *bytes, size_t size)
{
    if (group.communicator)
        MPI_Bcast(bytes, (int)size, MPI_BYTE, rank, communicator_of(group));
}

static void take_largest(struct group group, int *values, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_INT, MPI_MAX, communicator_of(group));
}

static void die_of(const struct failure *failure)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    fprintf(stderr, "lattask: rank %d: %s\n", rank, failure->message);
    MPI_Abort(MPI_COMM_WORLD, (int)failure->status);
}

#else /* every group is a rank alone */

int app_group_rank(struct group group)
{
    (void)group;
    return 0;
}

int app_group_size(struct group group)
{
    (void)group;
    return 1;
}

struct group app_group_split(struct group all, int size)
{
    (void)size;
    return all;
}

void app_group_free(struct group group)
{
    (void)group;
}

static bool meet(struct group group, double seconds)
{
    (void)group;
    return seconds > 0;
}

static void follow(struct group group, int rank, void *bytes, size_t size)
{
    (void)group, (void)rank, (void)bytes, (void)size;
}

static void take_largest(struct group group, const int *values, size_t count)
{
    (void)group, (void)values, (void)count;
}

static void die_of(const struct failure *failure)
{
    exit((int)failure->status);
}

#endif

/* False for a rank alone. */
static bool assemble(struct group group)
{
    return group.communicator && meet(group, INFINITY);
}

void app_group_follow_first(struct group group, void *bytes, size_t size)
{
    if (assemble(group))
        follow(group, 0, bytes, size);
}

void app_group_largest(struct group group, int *values, size_t count)
{
    if (assemble(group))
        take_largest(group, values, count);
}

bool app_group_any(struct group group, bool holds)
{
    int any = holds;
    app_group_largest(group, &any, 1);
    return any;
}

/* A new copy of that rank's value, or NULL where it has none. */
static json_t *follow_json(struct group group, int rank, const json_t *value)
{
    char *text =
        rank == app_group_rank(group) ? json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(17)) : NULL;
    size_t size = text ? strlen(text) : 0;
    follow(group, rank, &size, sizeof size);
    text = text ? text : app_new(size, 1);
    follow(group, rank, text, size);
    json_t *const copy = json_loadb(text, size, 0, NULL);
    free(text);
    return copy;
}

json_t *app_group_copy_first(struct group group, const json_t *value)
{
    assemble(group);
    return follow_json(group, 0, value);
}

json_t *app_group_gather(struct group group, const json_t *value)
{
    json_t *const all = json_array();
    assemble(group);
    for (int rank = 0; rank < app_group_size(group); rank++)
        json_array_append_new(all, follow_json(group, rank, value));
    return all;
}

/* Returns the first rank that has failed, or their count. */
static int adopt_first_failure(struct group group, struct failure *failure)
{
    const int size = app_group_size(group);
    int from_the_end = failure->status != STATUS_DONE ? size - app_group_rank(group) : 0;
    take_largest(group, &from_the_end, 1);
    if (from_the_end > 0)
        follow(group, size - from_the_end, failure, sizeof *failure);
    return size - from_the_end;
}

bool app_group_share(struct group group, struct failure *failure)
{
    if (assemble(group))
        adopt_first_failure(group, failure);
    return failure->status == STATUS_DONE;
}

/* Later ranks wait longer, so that the first to give up is the only one. */
bool app_group_settle(struct group group, struct failure *failure, bool is_last)
{
    const int rank = app_group_rank(group);
    const double patience = 3 + log2(1 + rank);
    const struct failure own = *failure;
    if (!group.communicator)
        return own.status == STATUS_DONE;
    if (!meet(group, own.status != STATUS_DONE ? patience : (double)INFINITY))
        die_of(failure);
    const int first = adopt_first_failure(group, failure);
    if (first == app_group_size(group))
        return true;
    if (!is_last &&
        app_group_any(group, own.status == STATUS_DONE || strcmp(own.message, failure->message) != 0)) {
        if (rank == first)
            die_of(failure);
        meet(group, INFINITY);
    }
    return false;
}
