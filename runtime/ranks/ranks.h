/* The MPI ranks that a runtime's lattices are spread over. StarPU-MPI carries all data.
 *
 * All ranks submit the same operations in the same order, so a message needs no other tag than its number
 * among those between its two ranks. */
#ifndef LT_RUNTIME_RANKS_RANKS_H
#define LT_RUNTIME_RANKS_RANKS_H

#include "runtime/tasks/task.h"

struct lt_ranks {
    int own, count;
    struct lt_tasks *tasks;
    struct lt_messages *messages; /* NULL for one process */
};

/* Each `communicator` points to an MPI_Comm, or is NULL for one process. */
bool lt_require_mpi(const void *communicator);

/* Waits for all ranks, even with an error pending, and joins them only where StarPU runs on each. */
void lt_ranks_join(struct lt_ranks *ranks, const void *communicator);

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

#endif
