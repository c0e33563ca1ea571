/* The MPI ranks that a runtime's lattices are spread over. StarPU-MPI carries all data.
 *
 * A thread speaks on the line that its submitter names, where all ranks submit the same operations in the
 * same order. So a message needs no other tag than its line, and its number among those between its two
 * ranks there. */
#ifndef LT_RUNTIME_RANKS_RANKS_H
#define LT_RUNTIME_RANKS_RANKS_H

#include "runtime/tasks/task.h"

struct lt_ranks {
    int own, count;
    struct lt_tasks *tasks;
    struct lt_lines *lines; /* NULL for one process */
};

/* Each `communicator` points to an MPI_Comm, or is NULL for one process. */
bool lt_require_mpi(const void *communicator, size_t group_size);

/* Waits for all ranks, even with an error pending, and joins them only where StarPU runs on each: all, for a
 * `group_size` of 0, or else so many consecutive ones. */
void lt_ranks_join(struct lt_ranks *ranks, const void *communicator, int group_size);

/* Waits for all ranks, which then have at least so many lines. The first is there from the start. */
void lt_open_lines(struct lt_ranks *ranks, int count);

/* One of this thread's line that the runtime makes no use of; NULL for one process. */
const void *lt_lend_communicator(const struct lt_ranks *ranks);

/* StarPU-MPI's shutdown waits for all of StarPU's tasks, the application's too. */
void lt_ranks_leave(struct lt_ranks *ranks);

/* In the order of the tasks, and without waiting. */
void lt_send(struct lt_ranks *ranks, struct lt_data *data, int to);
void lt_receive(struct lt_ranks *ranks, struct lt_data *data, int from);

/* Host memory, which is in use until lt_finish_messages(). These three ignore a pending error. */
void lt_send_bytes(struct lt_ranks *ranks, const void *bytes, size_t size, int to);
void lt_receive_bytes(struct lt_ranks *ranks, void *bytes, size_t size, int from);
void lt_finish_messages(struct lt_ranks *ranks);

/* Waits for all ranks. The first failure that any has pending is then each one's. Returns lt_ok(). */
bool lt_agree(struct lt_ranks *ranks);
bool lt_agree_among(const void *communicator);

/* Agrees, and gives every rank's bytes in turn, for free(); NULL on an error. */
void *lt_gather(struct lt_ranks *ranks, const void *own, size_t size);

/* Agrees, and gives the least of the ranks' values; 0 on an error. */
double lt_least(struct lt_ranks *ranks, double own);

/* The others wait for the first rank's bytes, whatever error is pending. */
void lt_follow_first(struct lt_ranks *ranks, void *bytes, size_t size);

#endif
