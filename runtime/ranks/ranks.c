#include "runtime/ranks/ranks.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/task.h"
#include "runtime/tasks/trace.h"

#include <limits.h>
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

bool lt_agree(lattask_runtime *runtime)
{
    if (runtime->ranks == NULL)
        return lt_ok();
    lt_finish_messages(runtime);
    return lt_agree_among(&runtime->ranks->communicator);
}

static void gather_in_place(const lattask_runtime *runtime, void *all, size_t size)
{
    if (runtime->ranks != NULL)
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, (int)size, MPI_BYTE, runtime->ranks->communicator);
}

void lt_ranks_join(lattask_runtime *runtime, const void *communicator)
{
    int count = 1;
    if (communicator != NULL)
        MPI_Comm_size(*(const MPI_Comm *)communicator, &count);
    if (count == 1)
        return;
    LT_REQUIRE(!joined, "another runtime already has a communicator");
    struct lt_ranks *ranks =
        lt_allocate(1, sizeof *ranks + (size_t)count * sizeof *ranks->counts, "the ranks");
    if (!lt_agree_among(communicator) || ranks == NULL) {
        free(ranks);
        return;
    }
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
    lt_gpu_shun_unused();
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

/* Both ends of a message refuse it alike. */
static bool can_post(lattask_runtime *runtime, const struct lt_data *data)
{
    return lt_tasks_hand_over(runtime) &&
           LT_REQUIRE(
               data->bytes <= INT_MAX,
               "a halo of %.3g GB is too large for one MPI message; cut the lattice along both z and t",
               1e-9 * (double)data->bytes);
}

void lt_send(lattask_runtime *runtime, struct lt_data *data, int to)
{
    if (can_post(runtime, data))
        post(runtime, data->handle, SENT, to, OF_TASKS);
}

void lt_receive(lattask_runtime *runtime, struct lt_data *data, int from)
{
    if (!can_post(runtime, data))
        return;
    lt_data_note_written(data);
    post(runtime, data->handle, RECEIVED, from, OF_TASKS);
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

bool lt_agree(lattask_runtime *runtime)
{
    (void)runtime;
    return lt_ok();
}

static void gather_in_place(const lattask_runtime *runtime, void *all, size_t size)
{
    (void)runtime, (void)all, (void)size;
}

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

void *lt_gather(lattask_runtime *runtime, const void *own, size_t size)
{
    char *all = lt_allocate((size_t)runtime->info.ranks, size, "what the ranks share");
    if (!lt_agree(runtime) || all == NULL) {
        free(all);
        return NULL;
    }
    memcpy(all + (size_t)runtime->info.rank * size, own, size);
    gather_in_place(runtime, all, size);
    return all;
}
