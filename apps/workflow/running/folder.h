/* The output folder as a whole: whether a campaign may use it, its index, and its exports. */
#ifndef APP_WORKFLOW_RUNNING_FOLDER_H
#define APP_WORKFLOW_RUNNING_FOLDER_H

#include "campaign.h"

/* Changes nothing. */
bool app_folder_check(struct campaign *campaign);

/* Makes it, and joins the jobs that work on it. */
bool app_folder_open(struct campaign *campaign);

/* Gives the inputs that nothing has touched the checksums that the index has. */
void app_folder_recall(struct campaign *campaign);

/* Tells the index of a file that has come since the run began, so that a report finds its results. */
void app_folder_add_input(const struct configuration *configuration);

bool app_folder_summarize(struct campaign *campaign, bool with_exports);

#endif
