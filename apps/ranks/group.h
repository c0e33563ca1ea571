/* Ranks that work together. A call that takes a group waits for all its ranks, without taking a core from the
 * workers, so they must make such calls in one order. */
#ifndef APP_RANKS_GROUP_H
#define APP_RANKS_GROUP_H

#include "base/failure.h"

#include <jansson.h>

struct group {
    const void *communicator; /* points to an MPI_Comm; NULL for a rank alone */
};

/* These two do not wait. */
int app_group_rank(struct group group);
int app_group_size(struct group group);

/* This rank's, among groups of so many consecutive ranks of `all`. */
struct group app_group_split(struct group all, int size);
void app_group_free(struct group group);

void app_group_follow_first(struct group group, void *bytes, size_t size);
bool app_group_any(struct group group, bool holds);

/* Each value becomes the largest that any rank has for it. */
void app_group_largest(struct group group, int *values, size_t count);

/* A new copy of the first rank's value, or NULL where that is NULL. */
json_t *app_group_copy_first(struct group group, const json_t *value);

/* A new array of each rank's value. */
json_t *app_group_gather(struct group group, const json_t *value);

/* The first failure becomes every rank's. Returns whether there is none. */
bool app_group_share(struct group group, struct failure *failure);

/* The same after work on a lattice, where the others may be waiting for one that has failed. If they do not
 * come, that one prints its failure and ends the whole job; so too, unless `is_last`, if they have fared
 * differently. */
bool app_group_settle(struct group group, struct failure *failure, bool is_last);

#endif
