/* Runs a user's own kind of step, and makes a report of what it stores. */
#ifndef APP_STEPS_OWN_RUNNING_H
#define APP_STEPS_OWN_RUNNING_H

#include "steps/step_kind.h"

#define OWN_VALUES_KEY "values" /* of such a report */

extern const struct step_kind app_own_measuring_step, app_own_field_step;

#endif
