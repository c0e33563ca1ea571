/* The files that a workflow reads: those that its patterns find, and those that its chains will have. */
#ifndef APP_WORKFLOW_READING_CONFIGURATIONS_H
#define APP_WORKFLOW_READING_CONFIGURATIONS_H

#include "document.h"
#include "workflow.h"

/* Each pattern's files come in the order of the numbers in their names. */
bool app_find_configurations(struct workflow *workflow, struct document *document,
                             const struct member *member, const struct job *whole);

/* For free(): from the root, and without `.`, `..` or `//`, as the workflow's `patterns` are. */
char *app_plain_path(const char *path);

#endif
