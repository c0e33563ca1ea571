/* All that decides a step's result, beside its configuration. */
#ifndef APP_WORKFLOW_RECIPE_H
#define APP_WORKFLOW_RECIPE_H

#include "workflow.h"

/* From the settings of any job of the step. Its `from` must have its own. */
void app_make_recipes(const struct workflow *workflow, struct step *step, const struct settings *settings);

/* Whether a result stored with the first recipe answers the second. A parameter that the first does not have
 * came with a later version, and must be at its default. */
bool app_recipe_answers(const json_t *stored, const json_t *wanted);

#endif
