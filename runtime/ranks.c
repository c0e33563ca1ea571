#include "runtime/ranks.h"

#include "runtime/error.h"
#include "runtime/task.h"
#include "runtime/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef LT_HAVE_MPI

#include <starpu_mpi.h>

enum direction { SENT, RECEIVED };
enum channel { OF_TASKS, OF_HOSTS, CHANNELS };

struct lt_ranks {
    MPI_Comm communicator;
    size_t pending_count;
    starpu_data_handle_t *pending; /* of host memory */
    starpu_mpi_tag_t counts[][2][CHANNELS];
};

static _Atomic bool joined;

void lt_ranks_join(lattask_runtime *runtime, const void *communicator)
{
    int count = 1;
    if (communicator != NULL)
        MPI_Comm_size(*(const MPI_Comm *)communicator, &count);
    if (count == 1 || !lt_ok() || !LT_REQUIRE(!joined, "another runtime already has a communicator"))
        return;
    struct lt_ranks *ranks =
        lt_allocate(1, sizeof *ranks + (size_t)count * sizeof *ranks->counts, "the ranks");
    if (ranks == NULL)
        return;
    joined = true;
    MPI_Comm_dup(*(const MPI_Comm *)communicator, &ranks->communicator);
    MPI_Comm_rank(ranks->communicator, &runtime->info.rank);
    runtime->info.ranks = count;
    runtime->ranks = ranks;
    (void)starpu_mpi_init_comm(NULL, NULL, 0, ranks->communicator);
}

void lt_ranks_leave(lattask_runtime *runtime)
{
    struct lt_ranks *ranks = runtime->ranks;
    if (ranks == NULL)
        return;
    (void)starpu_mpi_shutdown_comm(ranks->communicator);
    MPI_Comm_free(&ranks->communicator);
    free(ranks->pending);
    free(ranks);
    joined = false;
}

void lt_ranks_wait(lattask_runtime *runtime)
{
    if (runtime->ranks != NULL)
        (void)starpu_mpi_wait_for_all(runtime->ranks->communicator);
}

static void post(lattask_runtime *runtime, starpu_data_handle_t handle, enum direction direction, int peer,
                 enum channel channel)
{
    struct lt_ranks *ranks = runtime->ranks;
    const starpu_mpi_tag_t tag = CHANNELS * ranks->counts[peer][direction][channel]++ + channel;
    const int own = runtime->info.rank;
    void *traced = lt_trace_message(runtime, direction == SENT ? own : peer, direction == SENT ? peer : own,
                                    starpu_data_get_size(handle));
    const int status = (direction == SENT ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
        handle, peer, tag, ranks->communicator, lt_trace_message_ended, traced);
    if (status != 0)
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU-MPI refused a message for rank %d", peer);
}

/* MPI counts a message's bytes in an int. */
static void post_bytes(lattask_runtime *runtime, uintptr_t bytes, size_t size, enum direction direction,
                       int peer)
{
    const size_t longest = 1 << 30;
    struct lt_ranks *ranks = runtime->ranks;
    for (size_t done = 0; done < size; done += longest) {
        starpu_data_handle_t *pending =
            reallocarray(ranks->pending, ranks->pending_count + 1, sizeof(starpu_data_handle_t));
        if (pending == NULL) {
            lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a list of %zu messages",
                    ranks->pending_count);
            return;
        }
        ranks->pending = pending;
        pending += ranks->pending_count++;
        starpu_variable_data_register(pending, STARPU_MAIN_RAM, bytes + done,
                                      size - done < longest ? size - done : longest);
        post(runtime, *pending, direction, peer, OF_HOSTS);
    }
}

void lt_finish_messages(lattask_runtime *runtime)
{
    lt_tasks_flush(runtime); /* another rank may be waiting for what it computes */
    for (struct lt_ranks *ranks = runtime->ranks; ranks != NULL && ranks->pending_count > 0;)
        starpu_data_unregister(ranks->pending[--ranks->pending_count]);
}

void lt_send_bytes(lattask_runtime *runtime, const void *bytes, size_t size, int to)
{
    post_bytes(runtime, (uintptr_t)bytes, size, SENT, to);
}

void lt_receive_bytes(lattask_runtime *runtime, void *bytes, size_t size, int from)
{
    post_bytes(runtime, (uintptr_t)bytes, size, RECEIVED, from);
}

void lt_send(lattask_runtime *runtime, struct lt_data *data, int to)
{
    lt_tasks_flush(runtime);
    if (lt_ok())
        post(runtime, data->handle, SENT, to, OF_TASKS);
}

void lt_receive(lattask_runtime *runtime, struct lt_data *data, int from)
{
    lt_tasks_flush(runtime);
    if (!lt_ok())
        return;
    lt_data_note_written(data);
    post(runtime, data->handle, RECEIVED, from, OF_TASKS);
}

#else /* there is only one rank, so nothing has a peer */

void lt_ranks_join(lattask_runtime *runtime, const void *communicator)
{
    (void)runtime, (void)communicator;
}

void lt_ranks_leave(lattask_runtime *runtime)
{
    (void)runtime;
}

void lt_ranks_wait(lattask_runtime *runtime)
{
    (void)runtime;
}

void lt_finish_messages(lattask_runtime *runtime)
{
    (void)runtime;
}

void lt_send_bytes(lattask_runtime *runtime, const void *bytes, size_t size, int to)
{
    (void)runtime, (void)bytes, (void)size, (void)to;
}

void lt_receive_bytes(lattask_runtime *runtime, void *bytes, size_t size, int from)
{
    (void)runtime, (void)bytes, (void)size, (void)from;
}

void lt_send(lattask_runtime *runtime, struct lt_data *data, int to)
{
    (void)runtime, (void)data, (void)to;
}

void lt_receive(lattask_runtime *runtime, struct lt_data *data, int from)
{
    (void)runtime, (void)data, (void)from;
}

#endif

struct outcome {
    lattask_status status;
    char message[LT_MESSAGE_BYTES];
};

/* Through the first rank, which needs no memory that could be lacking. */
bool lt_agree(lattask_runtime *runtime)
{
    const int ranks = runtime->info.ranks;
    if (ranks == 1)
        return lt_ok();
    struct outcome first = {.status = lt_finish()}, other = {0};
    (void)snprintf(first.message, sizeof first.message, "%s", lattask_error_message());
    if (runtime->info.rank > 0) {
        lt_send_bytes(runtime, &first, sizeof first, 0);
        lt_finish_messages(runtime);
        lt_receive_bytes(runtime, &first, sizeof first, 0);
    }
    for (int rank = 1; runtime->info.rank == 0 && rank < ranks; rank++) {
        lt_receive_bytes(runtime, &other, sizeof other, rank);
        lt_finish_messages(runtime);
        if (first.status == LATTASK_OK)
            first = other;
    }
    for (int rank = 1; runtime->info.rank == 0 && rank < ranks; rank++)
        lt_send_bytes(runtime, &first, sizeof first, rank);
    lt_finish_messages(runtime);
    if (first.status != LATTASK_OK)
        lt_fail(first.status, "%s", first.message);
    return lt_ok();
}

void *lt_gather(lattask_runtime *runtime, const void *own, size_t size)
{
    const int self = runtime->info.rank, ranks = runtime->info.ranks;
    char *all = lt_allocate((size_t)ranks, size, "what the ranks share");
    if (!lt_agree(runtime) || all == NULL) {
        free(all);
        return NULL;
    }
    memcpy(all + (size_t)self * size, own, size);
    for (int rank = 0; rank < ranks; rank++) {
        if (rank != self) {
            lt_send_bytes(runtime, own, size, rank);
            lt_receive_bytes(runtime, all + (size_t)rank * size, size, rank);
        }
    }
    lt_finish_messages(runtime);
    return all;
}
