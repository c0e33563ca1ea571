/* A campaign on several ranks. They form groups, each of which spreads its lattices over its ranks, and whose
 * first keeps the books. On one rank, none of this has anything to do. */
#ifndef APP_WORKFLOW_RUNNING_TEAM_H
#define APP_WORKFLOW_RUNNING_TEAM_H

#include "campaign.h"

/* Both wait for all ranks. In a dry run nothing is dealt, and every group looks at every configuration. */
void app_team_form(struct campaign *campaign, int group_size, bool is_dry);
void app_team_dissolve(struct campaign *campaign);

/* Whether all ranks have come so far, and have found as many configurations. */
bool app_team_assemble(struct campaign *campaign);

/* This rank's group, as the calling thread speaks with it. */
struct group app_team(const struct campaign *campaign);

bool app_team_keeps_books(const struct campaign *campaign);

/* Whether this group reads the configuration's header, and reports what keeps it from being dealt. */
bool app_team_answers_for(const struct configuration *configuration);

/* Tells all ranks the extents that any has read. */
void app_team_share_extents(struct campaign *campaign);

/* False once the campaign stops, which a group's ranks can only do together. */
bool app_team_goes_on(struct campaign *campaign);

/* Tells the first rank how the other groups' configurations have fared. */
void app_team_report(struct campaign *campaign);

#endif
