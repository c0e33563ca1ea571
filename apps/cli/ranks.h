/* The command as one of an MPI launcher's ranks. All run it alike, and only the first speaks. Without a
 * launcher, MPI is not started and there is one rank. */
#ifndef APP_CLI_RANKS_H
#define APP_CLI_RANKS_H

#include "failure.h"

#include <jansson.h>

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

/* All the rest wait for every rank. */
void app_ranks_follow_first(void *bytes, size_t size);
bool app_ranks_any(bool holds);

/* A new copy of the first rank's value, or NULL where that is NULL. */
json_t *app_ranks_copy_first(const json_t *value);

/* A new array of each rank's value. */
json_t *app_ranks_gather(const json_t *value);

/* The first failure becomes every rank's. Returns whether there is none. */
bool app_ranks_share(struct failure *failure);

/* The same after work on a lattice, where the others may be waiting for one that has failed. If they do not
 * come, that one prints its failure and ends them all; so too, unless `is_last`, if they have fared
 * differently. */
bool app_ranks_settle(struct failure *failure, bool is_last);

#endif
