/* The command as one of an MPI launcher's ranks. All run it alike, and only the first speaks. Without a
 * launcher, MPI is not started and there is one rank. */
#ifndef APP_RANKS_RANKS_H
#define APP_RANKS_RANKS_H

#include "group.h"

bool app_ranks_begin(struct failure *failure);

/* Returns the exit status, or ends the process with it: after a failure, messages may be under way for ever.
 */
int app_ranks_end(int status);

/* In their place, for a host that has started MPI: the ranks of a communicator, or with NULL just this one.
 */
void app_ranks_adopt(const void *communicator);

int app_rank(void);
int app_rank_count(void);

/* For lattask_runtime_options. */
const void *app_communicator(void);

struct group app_all_ranks(void);

#endif
