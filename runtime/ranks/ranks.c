#include "runtime/ranks/ranks.h"

#include "runtime/base/error.h"
#include "runtime/machine/gpu_devices.h"
#include "runtime/tasks/trace.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef LT_HAVE_MPI

#include "runtime/ranks/line.h"

#include <math.h>

static bool require_groups(MPI_Comm communicator, size_t size)
{
    int count = 0;
    MPI_Comm_size(communicator, &count);
    return LT_REQUIRE(size == 0 || (size_t)count % size == 0, "%d ranks cannot be divided into groups of %zu",
                      count, size);
}

bool lt_require_mpi(const void *communicator, size_t group_size)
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
           LT_REQUIRE(*(const MPI_Comm *)communicator != MPI_COMM_NULL,
                      "the communicator is MPI_COMM_NULL") &&
           require_groups(*(const MPI_Comm *)communicator, group_size);
}

/* MPI's own wait spins, and would take a core from the workers that other lines keep busy. */
static void nap_until_done(MPI_Request request)
{
    const double awake_seconds = 200e-6, longest_nap = 500e-6, start = MPI_Wtime();
    int done = 0;
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done) {
        const double waited = MPI_Wtime() - start;
        if (waited > awake_seconds)
            starpu_sleep((float)fmin(waited / 32, longest_nap));
    }
}

bool lt_agree_among(const void *communicator)
{
    if (communicator == NULL)
        return lt_ok();
    MPI_Comm all = *(const MPI_Comm *)communicator;
    int first_failed = INT_MAX;
    if (!lt_ok())
        MPI_Comm_rank(all, &first_failed);
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, all, &request);
    nap_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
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
    if (ranks->lines == NULL)
        return lt_ok();
    lt_finish_messages(ranks);
    return lt_agree_among(&lt_line_of(ranks->lines)->communicator);
}

static void gather_in_place(const struct lt_ranks *ranks, void *all, size_t size)
{
    if (ranks->lines != NULL)
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, (int)size, MPI_BYTE,
                      lt_line_of(ranks->lines)->communicator);
}

void lt_follow_first(struct lt_ranks *ranks, void *bytes, size_t size)
{
    if (ranks->lines == NULL)
        return;
    MPI_Request request;
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, lt_line_of(ranks->lines)->communicator, &request);
    nap_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void end_message(void *traced)
{
    lt_trace_message_ended(traced);
    lt_backlog_remove(lt_joined_lines()->tasks->memory->backlog, 1);
}

static void post(struct lt_ranks *ranks, starpu_data_handle_t handle, enum lt_direction direction, int peer,
                 enum lt_channel channel)
{
    const starpu_mpi_tag_t number = lt_line_of(ranks->lines)->counts[peer][direction][channel]++;
    const starpu_mpi_tag_t tag =
        (number * LT_CHANNELS + channel) * LATTASK_MAX_GRAPH_WIDTH + lt_submitter(ranks->tasks)->line;
    const int own = ranks->own;
    void *traced = lt_trace_message(ranks->tasks->tracer, direction == LT_SENT ? own : peer,
                                    direction == LT_SENT ? peer : own, starpu_data_get_size(handle));
    lt_backlog_add(ranks->tasks->memory->backlog, 1);
    const int status = (direction == LT_SENT ? starpu_mpi_isend_detached : starpu_mpi_irecv_detached)(
        handle, peer, tag, ranks->lines->communicator, end_message, traced);
    if (status != 0) {
        end_message(traced);
        lt_fail(LATTASK_ERROR_DEVICE, "StarPU-MPI refused a message for rank %d", peer);
    }
}

/* MPI counts a message's bytes in an int. */
static void post_bytes(struct lt_ranks *ranks, uintptr_t bytes, size_t size, enum lt_direction direction,
                       int peer)
{
    const size_t longest = 1 << 30;
    struct lt_line *line = lt_line_of(ranks->lines);
    for (size_t done = 0; done < size; done += longest) {
        starpu_data_handle_t *pending =
            reallocarray(line->pending, line->pending_count + 1, sizeof(starpu_data_handle_t));
        if (pending == NULL) {
            lt_fail(LATTASK_ERROR_MEMORY, "out of host memory for a list of %zu messages",
                    line->pending_count);
            return;
        }
        line->pending = pending;
        pending += line->pending_count++;
        starpu_variable_data_register(pending, STARPU_MAIN_RAM, bytes + done,
                                      size - done < longest ? size - done : longest);
        post(ranks, *pending, direction, peer, LT_OF_HOSTS);
    }
}

void lt_finish_messages(struct lt_ranks *ranks)
{
    lt_gpu_shun_unused();
    lt_tasks_flush(ranks->tasks); /* another rank may be waiting for what it computes */
    struct lt_line *line = ranks->lines != NULL ? lt_line_of(ranks->lines) : NULL;
    while (line != NULL && line->pending_count > 0)
        starpu_data_unregister(line->pending[--line->pending_count]);
}

void lt_send_bytes(struct lt_ranks *ranks, const void *bytes, size_t size, int to)
{
    post_bytes(ranks, (uintptr_t)bytes, size, LT_SENT, to);
}

void lt_receive_bytes(struct lt_ranks *ranks, void *bytes, size_t size, int from)
{
    post_bytes(ranks, (uintptr_t)bytes, size, LT_RECEIVED, from);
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
        post(ranks, data->handle, LT_SENT, to, LT_OF_TASKS);
}

void lt_receive(struct lt_ranks *ranks, struct lt_data *data, int from)
{
    if (!can_post(ranks, data))
        return;
    lt_data_note_written(data);
    post(ranks, data->handle, LT_RECEIVED, from, LT_OF_TASKS);
}

#else /* there is only one rank, so nothing has a peer */

bool lt_require_mpi(const void *communicator, size_t group_size)
{
    (void)group_size;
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

void lt_follow_first(struct lt_ranks *ranks, void *bytes, size_t size)
{
    (void)ranks, (void)bytes, (void)size;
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

double lt_least(struct lt_ranks *ranks, double own)
{
    double *all = lt_gather(ranks, &own, sizeof own), least = all != NULL ? own : 0;
    for (int rank = 0; all != NULL && rank < ranks->count; rank++)
        least = all[rank] < least ? all[rank] : least;
    free(all);
    return least;
}
