/* The warnings that are stored with a result. */
#ifndef APP_WORKFLOW_READING_WARNINGS_H
#define APP_WORKFLOW_READING_WARNINGS_H

#include <jansson.h>

/* A new array: what its command says of a recipe's parameters, and of those that have made its field. The
 * recipe is enough, so a result that was stored without its warnings gets these too. */
json_t *app_recipe_warnings(const json_t *recipe);

/* Appends the texts that the list lacks. `more` may be NULL. */
void app_warnings_add(json_t *warnings, const json_t *more);

#endif
