/* What the user is told of the results that a run replaces (replacing.h). */
#ifndef APP_WORKFLOW_RUNNING_REPLACEMENTS_H
#define APP_WORKFLOW_RUNNING_REPLACEMENTS_H

#include "campaign.h"

/* Adds `replaced` to the report, unless nothing is. */
void app_report_replacements(const struct campaign *campaign, json_t *report);

/* A new array: that list in words, with one text for all steps that change alike. */
json_t *app_describe_replacements(const json_t *replaced);

#endif
