/* What one job measures and writes of a field that is smoothed step by step. That goes on while later steps
 * are taken. */
#ifndef APP_STEPS_GAUGE_HISTORY_H
#define APP_STEPS_GAUGE_HISTORY_H

#include "probe.h"
#include "snapshot.h"

extern const struct option_group app_history_options;
extern const struct option_spec *const app_output_every_option;

#define SNAPSHOT_INFIX ".step" /* between the output's name and the step's number */

enum { MAX_STEPS = 100000, PROBES_AHEAD = 8 };

struct history {
    struct job *job;
    bool is_flow; /* its entries have a time */
    bool is_finished;

    struct probe probes[PROBES_AHEAD];
    json_t *entries, *files;
    int collected;

    struct snapshot snapshot;
    int snapshot_step;
};

/* Wrong usage among its options. */
bool app_history_check(struct job *job);

/* Whether the outputs of up to so many steps may be written. */
bool app_history_check_outputs(struct job *job, int most_steps);

/* Adds what it takes to `cost`. */
bool app_history_estimate(struct job *job, lattask_precision precision, double steps, lattask_cost *cost);

/* As a `step_kind`'s. */
void app_history_complete_recipe(struct job *job, json_t *parameters);

void app_history_open(struct history *history, struct job *job, bool is_flow);
void app_history_close(struct history *history);

/* Submits what is due for the field at that point. At the last it waits for all. */
bool app_history_reach(struct history *history, lattask_field *gauge, const lattask_flow_point *point);

/* Writes the output, after the last point. */
bool app_history_finish(struct history *history, lattask_field *gauge);

void app_print_history(const json_t *report);

#endif
