/* A campaign on several ranks. Either every lattice is spread over them all, and the first keeps the books;
 * or each is dealt configurations of its own. On one rank, none of this has anything to do. */
#ifndef LT_APPS_WORKFLOW_TEAM_H
#define LT_APPS_WORKFLOW_TEAM_H

#include "campaign.h"

/* Whether all ranks have come so far, and have found as many configurations. */
bool lt_team_assemble(struct campaign *campaign);

bool lt_team_works_on(const struct campaign *campaign, size_t configuration);
bool lt_team_keeps_books(const struct campaign *campaign);

/* As in ranks.h, among the ranks that work on one lattice. */
void lt_team_follow(const struct campaign *campaign, void *bytes, size_t size);
bool lt_team_share(const struct campaign *campaign, struct failure *failure);
void lt_team_settle(const struct campaign *campaign, struct failure *failure);

/* False once the campaign stops, which such ranks can only do together. */
bool lt_team_goes_on(struct campaign *campaign);

/* Tells the first rank how the others' configurations have fared. */
void lt_team_report(struct campaign *campaign);

#endif
