/* What a runtime's data take of each memory.
 *
 * StarPU aborts or hangs when a memory runs out, so each handle is counted against every memory that a task
 * will need it in, before that task is submitted. Only a GPU may be overdrawn, since StarPU evicts from it.
 */
#ifndef LT_RUNTIME_DATA_MEMORY_H
#define LT_RUNTIME_DATA_MEMORY_H

#include "runtime/data/data.h"
#include "runtime/machine/machine.h"

#include <pthread.h>

struct lt_memory {
    const struct lt_machine *machine;
    struct lt_backlog *backlog;
    bool is_dry;         /* data are only counted: they get no handle of StarPU's, and always fit */
    _Atomic bool spills; /* some GPU has more tiles than it can hold */

    pthread_mutex_t lock;    /* on all below */
    double live_bytes;       /* of the data in use, each counted once */
    double peak_bytes;       /* the most that those have been, which in a dry run may be beyond any integer */
    uint64_t *reported_peak; /* for the runtime's description */
    double taken[STARPU_MAXNODES], host_taken;
};

/* Closing follows even where opening has failed, once the backlog is empty. */
void lt_memory_open(struct lt_memory *memory, const struct lt_machine *machine, uint64_t *reported_peak);
void lt_memory_close(struct lt_memory *memory);

double lt_live_bytes(struct lt_memory *memory);

/* What is left of the fullest memory. */
double lt_memory_room(struct lt_memory *memory);

/* What would have to leave the GPUs that are overdrawn, for a tenth of each to be free for passing data. */
double lt_memory_overdraft(struct lt_memory *memory);

/* The bytes of freed data that an open task may keep, without adding much to the peak or crowding a memory.
 */
double lt_memory_slack(struct lt_memory *memory);

/* Asked before a field is made: whether so many more bytes fit the tiles' homes together, or else the host.
 */
bool lt_require_room(struct lt_memory *memory, double bytes, const char *purpose);

/* Count the data against a memory node, or those that a worker's task may leave it on. They fail where that
 * is the host's and full. */
void lt_memory_expect_on(struct lt_memory *memory, struct lt_data *data, unsigned node);
void lt_memory_expect_at(struct lt_memory *memory, struct lt_data *data, int worker);

/* Gives empty `data` a handle that lives with the worker `home`. It waits while much that was freed is still
 * in use. */
void lt_memory_allot(struct lt_memory *memory, struct lt_data *data, size_t bytes, int home,
                     enum lt_reuse reuse);

/* The two halves of freeing: the data are no longer in use; and StarPU has every task that used them, so that
 * their memory will come back. The second leaves `data` empty. */
void lt_memory_retire(struct lt_memory *memory, const struct lt_data *data);
void lt_memory_reclaim(struct lt_memory *memory, struct lt_data *data);

#endif
