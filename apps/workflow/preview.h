/* A campaign before it runs: in numbers, and as a drawing. */
#ifndef LT_APPS_WORKFLOW_PREVIEW_H
#define LT_APPS_WORKFLOW_PREVIEW_H

#include "campaign.h"

/* Finds what is to do, and adds `plan` to the report. */
void lt_preview_estimate(struct campaign *campaign, json_t *report);
void lt_print_preview(const json_t *report);

#define CAMPAIGN_GRAPH_START "digraph campaign {"

/* For Graphviz. */
bool lt_preview_draw(struct campaign *campaign, const char *path);

#endif
