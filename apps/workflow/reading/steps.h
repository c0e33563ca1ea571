/* A workflow's `steps`: each with its scan spelled out, what it takes from others, and their order. */
#ifndef APP_WORKFLOW_READING_STEPS_H
#define APP_WORKFLOW_READING_STEPS_H

#include "document.h"
#include "workflow.h"

/* The workflow has its own kinds already. The steps' options are not yet checked together. */
bool app_read_steps(struct workflow *workflow, struct document *document, const struct member *member);

/* Whether a step has this key beside its command's. */
bool app_is_key_of_step(const char *key);

#endif
