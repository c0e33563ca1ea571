/* What a workflow's steps must not have in common, with each other or from one configuration to the next. */
#ifndef APP_WORKFLOW_CLASHES_H
#define APP_WORKFLOW_CLASHES_H

#include "document.h"
#include "workflow.h"

/* Whether each output is its step's own on every configuration, none is an input, and seeds that vary never
 * repeat. It warns of a seed that does not vary. */
bool app_check_clashes(const struct workflow *workflow, struct document *document, struct progress *progress);

#endif
