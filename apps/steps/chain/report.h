/* What `lattask generate` reports of its chain. */
#ifndef APP_STEPS_CHAIN_REPORT_H
#define APP_STEPS_CHAIN_REPORT_H

#include "generator.h"

/* A new object, with which a report and a record begin. */
json_t *app_describe_chain_options(const struct generator *generator);

/* A new report. `plaquettes` has the one at this run's first update, and that after each of the heat bath's.
 */
json_t *app_describe_chain(const struct generator *generator, int first_update, json_t *plaquettes);

void app_print_chain(const json_t *report);

#endif
