/* Which of a configuration's results in the output folder still hold. */
#ifndef APP_WORKFLOW_RUNNING_ASSESSMENT_H
#define APP_WORKFLOW_RUNNING_ASSESSMENT_H

#include "campaign.h"

/* Sets the configuration's `input`, and what is to do: each step without a result from the same content and
 * the same recipe, or without its files. A step that has failed with those has failed again. Unless the run
 * is dry, a result that knows its files by their sizes gets their checksums. */
void app_assess(struct configuration *configuration);

#endif
