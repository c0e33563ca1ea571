/* All that decides a step's result, beside its configuration. */
#ifndef APP_WORKFLOW_READING_RECIPE_H
#define APP_WORKFLOW_READING_RECIPE_H

#include "workflow.h"

/* From any job of the step that has passed its checks. Its `from` and its givers must have theirs. */
void app_make_recipes(const struct workflow *workflow, struct step *step, struct job *job);

#define CODE_KEY "code" /* in the recipe of a user's own kind: its version */

/* NULL for a user's own kind, and for one that this version does not know. */
const struct command *app_recipe_command(const json_t *recipe);

/* Whether a result stored with the first recipe answers the second. A parameter that the first does not have
 * came with a later version, and must be at its default. */
bool app_recipe_answers(const json_t *stored, const json_t *wanted);

/* Whether it would answer the step's but for the options that select a result's parts. */
bool app_recipe_has_parts_of(const json_t *stored, const struct step *step);

/* A new array of phrases: what keeps it from answering. */
json_t *app_recipe_changes(const json_t *stored, const json_t *wanted);

/* Whether a stored recipe has sent its files where the step sends them now. */
bool app_recipe_has_outputs_of(const json_t *stored, const struct step *step);

#endif
