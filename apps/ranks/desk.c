/* A thread answers, since many an MPI's one-sided calls wait until their target calls MPI itself. */
#include "desk.h"

#ifdef APP_HAVE_MPI

#include "base/memory.h"

#include <mpi.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { QUESTION, ANSWER };

struct desk {
    MPI_Comm communicator;
    int slip_bytes;
    desk_service *service;
    void *context;
    pthread_t clerk;
    _Atomic bool has_clerk;
};

/* Returns the sender, or naps and returns -1. */
static int try_to_receive(const struct desk *desk, void *slip, int tag)
{
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, desk->communicator, &has_come, &status);
    if (!has_come) {
        nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL);
        return -1;
    }
    MPI_Recv(slip, desk->slip_bytes, MPI_BYTE, status.MPI_SOURCE, tag, desk->communicator, MPI_STATUS_IGNORE);
    return status.MPI_SOURCE;
}

static void *serve(void *argument)
{
    const struct desk *const desk = argument;
    void *const slip = app_new(1, (size_t)desk->slip_bytes);
    while (desk->has_clerk) {
        const int asker = try_to_receive(desk, slip, QUESTION);
        if (asker < 0)
            continue;
        desk->service(desk->context, slip);
        MPI_Send(slip, desk->slip_bytes, MPI_BYTE, asker, ANSWER, desk->communicator);
    }
    free(slip);
    return NULL;
}

struct desk *app_desk_open(struct group group, size_t slip_bytes, desk_service *service, void *context,
                           struct failure *failure)
{
    struct desk *const desk = app_new(1, sizeof *desk);
    *desk = (struct desk){MPI_COMM_NULL, (int)slip_bytes, service, context,
                          .has_clerk = app_group_rank(group) == 0};
    MPI_Comm_dup(*(const MPI_Comm *)group.communicator, &desk->communicator);
    const int cause = desk->has_clerk ? pthread_create(&desk->clerk, NULL, serve, desk) : 0;
    if (cause != 0) {
        desk->has_clerk = false;
        app_failure_set(failure, STATUS_FAILED, "cannot start a thread: %s", strerror(cause));
    }
    app_group_share(group, failure);
    return desk;
}

void app_desk_ask(struct desk *desk, void *slip)
{
    MPI_Send(slip, desk->slip_bytes, MPI_BYTE, 0, QUESTION, desk->communicator);
    while (try_to_receive(desk, slip, ANSWER) < 0)
        continue;
}

void app_desk_close(struct desk *desk)
{
    app_group_any((struct group){&desk->communicator}, false);
    if (desk->has_clerk) {
        desk->has_clerk = false;
        pthread_join(desk->clerk, NULL);
    }
    MPI_Comm_free(&desk->communicator);
    free(desk);
}

#else /* no group has several ranks */

struct desk *app_desk_open(struct group group, size_t slip_bytes, desk_service *service, void *context,
                           struct failure *failure)
{
    (void)group, (void)slip_bytes, (void)service, (void)context;
    app_failure_set(failure, STATUS_FAILED, "this build of lattask has no MPI");
    return NULL;
}

void app_desk_ask(struct desk *desk, void *slip)
{
    (void)desk, (void)slip;
}

void app_desk_close(struct desk *desk)
{
    (void)desk;
}

#endif
