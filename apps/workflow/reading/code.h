/* A workflow's `load`: the plug-ins and Python files that bring kinds of step. */
#ifndef APP_WORKFLOW_READING_CODE_H
#define APP_WORKFLOW_READING_CODE_H

#include "document.h"
#include "workflow.h"

/* Gives the workflow the host's kinds, and those of its files. The member and the host may be NULL. */
bool app_load_code(struct workflow *workflow, struct document *document, const struct member *member,
                   bool is_allowed, const struct host *host);

#endif
