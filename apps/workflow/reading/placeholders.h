/* $configuration and $number in a step's options, with or without braces. */
#ifndef APP_WORKFLOW_READING_PLACEHOLDERS_H
#define APP_WORKFLOW_READING_PLACEHOLDERS_H

#include "workflow.h"

/* Of the one that starts here, or 0. */
size_t app_placeholder_length(const char *text);

/* The first $ that starts neither, or NULL. */
const char *app_unknown_placeholder(const char *text);

/* For free(), or NULL where the configuration's file name has no number and needs one. In a number,
 * $configuration stands for digits that are the field's own. */
char *app_fill_placeholders(const char *text, struct subject subject, bool is_number);

#endif
