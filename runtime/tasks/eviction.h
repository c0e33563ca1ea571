/* Chooses what leaves a full GPU, for residency.h. All of it is under the schedule's lock. */
#ifndef LT_RUNTIME_TASKS_EVICTION_H
#define LT_RUNTIME_TASKS_EVICTION_H

#include "runtime/data/schedule.h"

/* In tasks. Those that a GPU has under way get room at any price, and later ones only where that is cheap. */
enum { LT_UNDER_WAY = 2, LT_MOST_AHEAD = 64 };

/* A use that is to get room. */
struct lt_claim {
    struct lt_node_schedule *schedule;
    struct lt_use *use; /* NULL where enough tasks have theirs */
    int place;          /* of its task, among those that are left */
};

static inline bool lt_is_urgent(struct lt_claim claim)
{
    return claim.place < LT_UNDER_WAY;
}

/* What to do once the lock is given up. To save a tenant is to copy it to the host. */
struct lt_moves {
    struct lt_tenant *evict, *save, *fetch;
    bool is_last; /* since nothing more can be done for now */
};

/* One step towards room for the claim, which the schedule already counts as done. */
struct lt_moves lt_make_room(struct lt_claim claim);

#endif
