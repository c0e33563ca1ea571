/* `eigenvectors: STEP`, by which a step takes the modes that another finds. */
#ifndef APP_WORKFLOW_HANDOVER_H
#define APP_WORKFLOW_HANDOVER_H

#include "document.h"
#include "workflow.h"

/* Sets the step's `modes_from`. All steps must know their `from`. Whether the quarks agree is left to the
 * step's own checks. */
bool app_handover_read(const struct workflow *workflow, struct step *step, struct document *document);

#endif
