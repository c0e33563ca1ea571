/* The files that a workflow reads and those that it writes, which must be different ones. */
#ifndef LT_APPS_WORKFLOW_CONFIGURATIONS_H
#define LT_APPS_WORKFLOW_CONFIGURATIONS_H

#include "document.h"
#include "workflow.h"

/* Each pattern's files come in the order of the numbers in their names. */
bool lt_find_configurations(struct workflow *workflow, struct document *document,
                            const struct member *member);

/* Whether each step's outputs are its own on every configuration, and none is an input. */
bool lt_check_outputs(const struct workflow *workflow, struct document *document);

#endif
