/* A campaign before it runs: in numbers, and as a drawing. */
#ifndef APP_WORKFLOW_RUNNING_PREVIEW_H
#define APP_WORKFLOW_RUNNING_PREVIEW_H

#include "campaign.h"

/* Finds what is to do, and adds `plan` to the report. */
void app_preview_estimate(struct campaign *campaign, json_t *report);
void app_print_preview(const json_t *report);

#define CAMPAIGN_GRAPH_START "digraph campaign {"

/* For Graphviz. */
bool app_preview_draw(struct campaign *campaign, const char *path);

#endif
