/* The table of `lattask hadrons`. */
#ifndef APP_STEPS_QUARKS_HADRONS_TABLE_H
#define APP_STEPS_QUARKS_HADRONS_TABLE_H

#include <jansson.h>

void app_print_hadrons(const json_t *report);

#endif
