/* The gauge observables that commands report: submitted now, and collected when it suits. */
#ifndef APP_STEPS_GAUGE_PROBE_H
#define APP_STEPS_GAUGE_PROBE_H

#include "command/job.h"

/* Which further observables there are. */
extern const struct option_group app_probe_options;

enum { PROBE_CLOVER, PROBE_PLAQUETTE, PROBE_TRACE, PROBE_FIVE_LOOP, PROBE_RESULTS };

/* Starts as zero, and may be used again. */
struct probe {
    lattask_result *results[PROBE_RESULTS];
    lattask_result *clover; /* its own, or one that it is lent */
};

/* `clover`, unless NULL, is that measurement on this field, and lasts until it is collected. */
bool app_probe_submit(struct job *job, struct probe *probe, lattask_field *gauge, lattask_result *clover);

/* Waits, and adds the observables to `report`. */
bool app_probe_collect(struct job *job, struct probe *probe, json_t *report);

void app_probe_free(struct probe *probe);

/* The table of time slices, where the report has them. */
void app_print_slices(const json_t *report);

#endif
