/* The options whose values vary from one configuration to the next. */
#ifndef APP_WORKFLOW_READING_VARIATIONS_H
#define APP_WORKFLOW_READING_VARIATIONS_H

#include "document.h"
#include "workflow.h"

/* Whether each has a good value on every configuration, and no seed repeats. A step whose seed does not vary
 * gets a warning. */
bool app_check_variations(const struct workflow *workflow, struct document *document,
                          struct progress *progress);

#endif
