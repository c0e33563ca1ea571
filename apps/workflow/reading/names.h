/* The names of the configurations' results. That is the file's name, unless streams have files of the same
 * name: then a/cfg.100 is a_cfg.100, with as many folders as it takes. A configuration keeps the name under
 * which the output folder has its results, so that streams can come and go. */
#ifndef APP_WORKFLOW_READING_NAMES_H
#define APP_WORKFLOW_READING_NAMES_H

#include "document.h"
#include "workflow.h"

/* Fills in the workflow's `names`. `line` is that of its configurations. */
bool app_name_configurations(struct workflow *workflow, struct document *document, int line);

#endif
