/* Two things that a run would write to one place, whichever paths lead there. */
#ifndef APP_WORKFLOW_READING_CLASHES_H
#define APP_WORKFLOW_READING_CLASHES_H

#include "document.h"
#include "workflow.h"

/* Whether each output is its step's own on every configuration, and none is an input or a file of the run's.
 */
bool app_check_clashes(const struct workflow *workflow, struct document *document, const struct job *whole);

#endif
