/* SIGTERM, SIGINT and --time-limit, which stop a campaign. A host that keeps the signals stops it itself. */
#ifndef APP_WORKFLOW_RUNNING_STOPS_H
#define APP_WORKFLOW_RUNNING_STOPS_H

#include "campaign.h"

/* `seconds` is 0 for no limit. Reading a workflow may wait for ever, on a pipe or a file server, and writes
 * nothing: until app_stops_defer(), a stop ends the process unless the reading ends within a second. */
void app_stops_catch(struct campaign *campaign, double seconds);

/* From now on the campaign ends in its own time. */
void app_stops_defer(void);

void app_stops_release(const struct campaign *campaign);

#endif
