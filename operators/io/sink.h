/* The bytes of a new file, which come in any order from any thread and rank, and are read back at the end.
 *
 * An NFS client may widen a write to whole pages, filled from its own cache, and so undo another node's
 * write. Therefore no page has two writers: ranks write the pages that they fill, and leave the rest to rank
 * 0. */
#ifndef LT_OPERATORS_IO_SINK_H
#define LT_OPERATORS_IO_SINK_H

#include "runtime/ranks/ranks.h"

#include <pthread.h>

struct lt_byte_list {
    unsigned char *bytes;
    size_t size, capacity;
};

struct lt_sink {
    int descriptor;         /* for reading and writing; -1 where there is none */
    struct lt_ranks *ranks; /* that all write the file; NULL for one process */
    pthread_mutex_t lock;
    struct lt_byte_list receipts; /* of what this rank has written */
    struct lt_byte_list parcels;  /* that it leaves to rank 0 */
};

void lt_sink_init(struct lt_sink *sink, struct lt_ranks *ranks);
void lt_sink_close(struct lt_sink *sink);

bool lt_sink_is_first(const struct lt_sink *sink);

/* As lt_agree(), among the sink's ranks. */
bool lt_sink_agree(const struct lt_sink *sink);

/* As lt_write_at(), but each byte only once. A sink of NULL takes anything. */
int lt_sink_write(struct lt_sink *sink, int64_t offset, const void *bytes, size_t size);

/* On all ranks, even with an error pending. Rank 0 writes what the others have left to it so far, which
 * they hold in memory until then. */
void lt_sink_deliver(struct lt_sink *sink);

/* On all ranks, even with an error pending. Fails unless the storage gives back all that was written. */
void lt_sink_settle(struct lt_sink *sink);

#endif
