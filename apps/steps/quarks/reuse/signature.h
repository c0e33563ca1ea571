/* Which solves of two steps are the same, to the bit.
 *
 * A plan's signature says all that decides its solutions on one gauge field. For a quark that includes its
 * company: the masses that share its multi-shift CG, the modes that deflate it, and its multigrid set-up. */
#ifndef APP_STEPS_QUARKS_REUSE_SIGNATURE_H
#define APP_STEPS_QUARKS_REUSE_SIGNATURE_H

#include "steps/quarks/quark_options.h"

enum { UNMATCHED = -1 };

/* A new object. */
json_t *app_signature(const struct quark_plan *plan);

/* Where another plan has our quarks and times. */
struct match {
    int places[MAX_LIST], times[MAX_LIST];
    int our_hits, their_hits;
};

/* With NULL for theirs, nothing matches. */
struct match app_match(const json_t *ours, const json_t *theirs);

/* The other's number for one of our sources, if it has that for this quark. */
int app_matching_source(const struct match *match, int place, int source);

/* For free(): why one of our quarks, or every source, is not among theirs. NULL where that is not so. */
char *app_mismatch(const json_t *ours, const json_t *theirs);

#endif
