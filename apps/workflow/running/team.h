/* A campaign on several ranks. Either every lattice is spread over them all, and the first keeps the books;
 * or each is dealt configurations of its own. On one rank, none of this has anything to do. */
#ifndef APP_WORKFLOW_RUNNING_TEAM_H
#define APP_WORKFLOW_RUNNING_TEAM_H

#include "campaign.h"

/* Whether all ranks have come so far, and have found as many configurations. */
bool app_team_assemble(struct campaign *campaign);

bool app_team_works_on(const struct campaign *campaign, size_t configuration);
bool app_team_keeps_books(const struct campaign *campaign);

/* As in ranks.h, among the ranks that work on one lattice. */
void app_team_follow(const struct campaign *campaign, void *bytes, size_t size);
bool app_team_any(const struct campaign *campaign, bool holds);
bool app_team_share(const struct campaign *campaign, struct failure *failure);
void app_team_settle(const struct campaign *campaign, struct failure *failure);

/* False once the campaign stops, which such ranks can only do together. */
bool app_team_goes_on(struct campaign *campaign);

/* Tells the first rank how the others' configurations have fared. */
void app_team_report(struct campaign *campaign);

#endif
