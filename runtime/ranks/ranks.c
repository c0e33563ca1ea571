#include "runtime/ranks/ranks.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/trace.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef LT_HAVE_MPI

#include <starpu_mpi.h>

enum direction { SENT, RECEIVED };
enum channel { OF_TASKS, OF_HOSTS, CHANNELS };

struct lt_messages {
    MPI_Comm communicator;
    size_t pending_count;
    starpu_data_handle_t *pending; /* of host memory */
    starpu_mpi_tag_t counts[][2][CHANNELS];
};

static struct lt_ranks *_Atomic joined; /* StarPU-MPI runs once in a process */

bool lt_require_mpi(const void *communicator)
{
    if (communicator == NULL)
        return true;
    int initialized = 0, finalized = 0, threading = MPI_THREAD_SINGLE;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (initialized && !finalized)
        MPI_Query_thread(&threading);
    return LT_REQUIRE(threading >= MPI_THREAD_MULTIPLE,
                      "a communicator needs MPI_Init_thread with MPI_THREAD_MULTIPLE") &&
           LT_REQUIRE(*(const MPI_Comm *)communicator != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
}

bool lt_agree_among(const void *communicator)
{
    if (communicator == NULL)
        return lt_ok();
    MPI_Comm all = *(const MPI_Comm *)communicator;
    int first_failed = INT_MAX;
    if (!lt_ok())
        MPI_Comm_rank(all, &first_failed);
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, all);
    if (first_failed == INT_MAX)
        return true;
    struct {
        lattask_status status;
        char message[LT_MESSAGE_BYTES];
    } failure = {.status = lt_finish()};
    (void)snprintf(failure.message, sizeof failure.message, "%s", lattask_error_message());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first_failed, all);
    lt_fail(failure.status, "%s", failure.message);
    return false;
}

bool lt_agree(struct lt_ranks *ranks)
{
    if (ranks->messages == NULL)
        return lt_ok();
    lt_finish_messages(ranks);
    return lt_agree_among(&ranks->messages->communicator);
}

static void gather_in_place(const struct lt_ranks *ranks, void *all, size_t size)
{
    if (ranks->messages != NULL)
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, (int)size, MPI_BYTE, ranks->messages->communicator);
}

void lt_ranks_join(struct lt_ranks *ranks, const void *communicator)
{
    int count = 1;
    if (communicator != NULL)
        MPI_Comm_size(*(const MPI_Comm *)communicator, &count);
    if (count == 1)
        return;
    LT_REQUIRE(joined == NULL, "another runtime already has a communicator");
    struct lt_messages *messages =
        lt_allocate(1, sizeof *messages + (size_t)count * sizeof *messages->counts, "the ranks");
    if (!lt_agree_among(communicator) || messages == NULL) {
        free(messages);
        return;
    }
    joined = ranks;
    MPI_Comm_dup(*(const MPI_Comm *)communicator, &messages->communicator);
    MPI_Comm_rank(messages->communicator, &ranks->own);
    ranks->count = count;
    ranks->messages = messages;
    (void)starpu_mpi_init_comm(NULL, NULL, 0, messages->communicator);
}

void lt_ranks_leave(struct lt_ranks *ranks)
{
    struct lt_messages *messages = ranks->messages;
    if (messages == NULL)
        return;
    (void)starpu_mpi_shutdown_comm(messages->communicator);
    MPI_Comm_free(&messages->communicator);
    free(messages->pending);
    free(messages);
    joined = NULL;
}

static void end_message(void *traced)
{
    lt_trace_message_ended(traced);
    lt_backlog_remove(joined->tasks->memory->backlog, 1);
}

static void post(struct lt_ranks *ranks, starpu_data_handle_t handle, enum direction direction, int peer,
                 enum channel channel)
{
    struct lt_messages *messages = ranks->messages;
    const starpu_mpi_tag_t tag = CHANNELS * messages->counts[peer][direction][channel]++ + channel;
    const int own = ranks->own;
    void *traced = lt_trace_message(ranks->tasks->tracer, direction == SENT ? own : peer,
                                    direction == SENT ? peer : own, starpu_data_get_size(handle));
    lt_backlog_add(ranks->tasks->memory->backlog, 1);
    const int status = (direction == SENT ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
        handle, peer, tag, messages->communicator, end_message, traced);
    if (status != 0) {
        end_message(traced);
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU-MPI refused a message for rank %d", peer);
    }
}

/* MPI counts a message's bytes in an int. */
static void post_bytes(struct lt_ranks *ranks, uintptr_t bytes, size_t size, enum direction direction,
                       int peer)
{
    const size_t longest = 1 << 30;
    struct lt_messages *messages = ranks->messages;
    for (size_t done = 0; done < size; done += longest) {
        starpu_data_handle_t *pending =
            reallocarray(messages->pending, messages->pending_count + 1, sizeof(starpu_data_handle_t));
        if (pending == NULL) {
            lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a list of %zu messages",
                    messages->pending_count);
            return;
        }
        messages->pending = pending;
        pending += messages->pending_count++;
        starpu_variable_data_register(pending, STARPU_MAIN_RAM, bytes + done,
                                      size - done < longest ? size - done : longest);
        post(ranks, *pending, direction, peer, OF_HOSTS);
    }
}

void lt_finish_messages(struct lt_ranks *ranks)
{
    lt_gpu_shun_unused();
    lt_tasks_flush(ranks->tasks); /* another rank may be waiting for what it computes */
    for (struct lt_messages *messages = ranks->messages; messages != NULL && messages->pending_count > 0;)
        starpu_data_unregister(messages->pending[--messages->pending_count]);
}

void lt_send_bytes(struct lt_ranks *ranks, const void *bytes, size_t size, int to)
{
    post_bytes(ranks, (uintptr_t)bytes, size, SENT, to);
}

void lt_receive_bytes(struct lt_ranks *ranks, void *bytes, size_t size, int from)
{
    post_bytes(ranks, (uintptr_t)bytes, size, RECEIVED, from);
}

/* Both ends of a message refuse it alike. */
static bool can_post(struct lt_ranks *ranks, const struct lt_data *data)
{
    return lt_tasks_hand_over(ranks->tasks) &&
           LT_REQUIRE(
               data->bytes <= INT_MAX,
               "a halo of %.3g GB is too large for one MPI message; cut the lattice along both z and t",
               1e-9 * (double)data->bytes);
}

void lt_send(struct lt_ranks *ranks, struct lt_data *data, int to)
{
    if (can_post(ranks, data))
        post(ranks, data->handle, SENT, to, OF_TASKS);
}

void lt_receive(struct lt_ranks *ranks, struct lt_data *data, int from)
{
    if (!can_post(ranks, data))
        return;
    lt_data_note_written(data);
    post(ranks, data->handle, RECEIVED, from, OF_TASKS);
}

#else /* there is only one rank, so nothing has a peer */

bool lt_require_mpi(const void *communicator)
{
    if (communicator != NULL)
        lt_fail(LATTASK_ERROR_DEVICE, "a communicator was given, but this build of lattask has no MPI");
    return lt_ok();
}

bool lt_agree_among(const void *communicator)
{
    (void)communicator;
    return lt_ok();
}

bool lt_agree(struct lt_ranks *ranks)
{
    (void)ranks;
    return lt_ok();
}

static void gather_in_place(const struct lt_ranks *ranks, void *all, size_t size)
{
    (void)ranks, (void)all, (void)size;
}

void lt_ranks_join(struct lt_ranks *ranks, const void *communicator)
{
    (void)ranks, (void)communicator;
}

void lt_ranks_leave(struct lt_ranks *ranks)
{
    (void)ranks;
}

void lt_finish_messages(struct lt_ranks *ranks)
{
    (void)ranks;
}

void lt_send_bytes(struct lt_ranks *ranks, const void *bytes, size_t size, int to)
{
    (void)ranks, (void)bytes, (void)size, (void)to;
}

void lt_receive_bytes(struct lt_ranks *ranks, void *bytes, size_t size, int from)
{
    (void)ranks, (void)bytes, (void)size, (void)from;
}

void lt_send(struct lt_ranks *ranks, struct lt_data *data, int to)
{
    (void)ranks, (void)data, (void)to;
}

void lt_receive(struct lt_ranks *ranks, struct lt_data *data, int from)
{
    (void)ranks, (void)data, (void)from;
}

#endif

void *lt_gather(struct lt_ranks *ranks, const void *own, size_t size)
{
    char *all = lt_allocate((size_t)ranks->count, size, "what the ranks share");
    if (!lt_agree(ranks) || all == NULL) {
        free(all);
        return NULL;
    }
    memcpy(all + (size_t)ranks->own * size, own, size);
    gather_in_place(ranks, all, size);
    return all;
}
