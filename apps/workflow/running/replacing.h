/* Results that give way to those of a changed step or a changed configuration. They are kept aside, and
 * noted. */
#ifndef APP_WORKFLOW_RUNNING_REPLACING_H
#define APP_WORKFLOW_RUNNING_REPLACING_H

#include "campaign.h"

/* Whether a stored result is of the configuration's content. */
bool app_result_is_of(const json_t *provenance, const struct configuration *configuration);

/* Whether it is that, and by the step's recipe. */
bool app_result_answers(const json_t *provenance, const struct configuration *configuration,
                        const struct step *step);

/* For one that is not. */
void app_note_replacement(struct configuration *configuration, const struct step *step,
                          const json_t *provenance);

/* Puts a result in place. One that was there and does not answer is first copied aside, and noted. */
bool app_result_replace(struct configuration *configuration, const struct step *step, json_t *result,
                        struct failure *failure);

#endif
