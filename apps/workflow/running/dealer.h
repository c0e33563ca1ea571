/* Deals a campaign's configurations to groups of ranks as they ask for them. It goes by messages, since file
 * locks may be each node's own. */
#ifndef APP_WORKFLOW_RUNNING_DEALER_H
#define APP_WORKFLOW_RUNNING_DEALER_H

#include "campaign.h"

/* Both wait for all ranks, and do nothing unless configurations are dealt. Closing follows even after a
 * failure. */
bool app_dealer_open(struct campaign *campaign);
void app_dealer_close(struct campaign *campaign);

enum deal {
    DEALT_HERE, /* for good; it counts as in hand until app_deal_end() */
    DEALT_TO_OTHERS,
    NOT_DEALT_YET /* this group has its share in hand, and should ask again once that is done */
};

/* For a group's first rank. Without a dealer, all are dealt here. */
enum deal app_deal(const struct configuration *configuration);
void app_deal_end(const struct configuration *configuration);

#endif
