/* $configuration and $number in a step's options, with or without braces. */
#ifndef APP_WORKFLOW_PLACEHOLDERS_H
#define APP_WORKFLOW_PLACEHOLDERS_H

/* The first $ that starts neither, or NULL. */
const char *app_unknown_placeholder(const char *text);

/* For free(), or NULL where the configuration's file name has no number and needs one. */
char *app_fill_placeholders(const char *text, const char *name);

#endif
