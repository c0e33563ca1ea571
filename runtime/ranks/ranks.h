/* The MPI ranks that a runtime's lattices are spread over. StarPU-MPI carries all data.
 *
 * All ranks submit the same operations in the same order, so a message needs no other tag than its number
 * among those between its two ranks. */
#ifndef LT_RUNTIME_RANKS_RANKS_H
#define LT_RUNTIME_RANKS_RANKS_H

#include "runtime/data/data.h"

/* Each `communicator` points to an MPI_Comm, or is NULL for one process. */
bool lt_require_mpi(const void *communicator);

/* Waits for all ranks, even with an error pending, and joins them only where StarPU runs on each. */
void lt_ranks_join(lattask_runtime *runtime, const void *communicator);
void lt_ranks_leave(lattask_runtime *runtime);

/* In the order of the tasks, and without waiting. */
void lt_send(lattask_runtime *runtime, struct lt_data *data, int to);
void lt_receive(lattask_runtime *runtime, struct lt_data *data, int from);

/* Until those are through. */
void lt_ranks_wait(lattask_runtime *runtime);

/* Host memory, which is in use until lt_finish_messages(). These three ignore a pending error. */
void lt_send_bytes(lattask_runtime *runtime, const void *bytes, size_t size, int to);
void lt_receive_bytes(lattask_runtime *runtime, void *bytes, size_t size, int from);
void lt_finish_messages(lattask_runtime *runtime);

/* Waits for all ranks. The first failure that any has pending is then each one's. Returns lt_ok(). */
bool lt_agree(lattask_runtime *runtime);
bool lt_agree_among(const void *communicator);

/* Agrees, and gives every rank's bytes in turn, for free(); NULL on an error. */
void *lt_gather(lattask_runtime *runtime, const void *own, size_t size);

#endif
