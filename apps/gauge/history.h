/* What one job measures and writes of a field that is smoothed step by step. That goes on while later steps
 * are taken. */
#ifndef APP_GAUGE_HISTORY_H
#define APP_GAUGE_HISTORY_H

#include "probe.h"
#include "snapshot.h"

extern const struct option_group app_history_options;
extern const struct option_spec *const app_output_every_option;

#define SNAPSHOT_INFIX ".step" /* between the output's name and the step's number */

enum { MAX_STEPS = 100000, PROBES_AHEAD = 8 };

struct history {
    struct job *job;
    bool is_flow; /* its entries have a time, and E is measured at every step */
    int step;

    struct probe probes[PROBES_AHEAD];
    json_t *entries[PROBES_AHEAD];
    int submitted, collected;
    double *times, *energies; /* of each that is collected */
    json_t *kept, *files;

    struct snapshot snapshot;
    int snapshot_step;
};

/* Wrong usage among its options. */
bool app_history_check(struct job *job);

/* Adds what it takes to `cost`. */
bool app_history_estimate(struct job *job, lattask_precision precision, bool is_flow, double steps,
                          lattask_cost *cost);

/* As a `step_kind`'s. */
void app_history_complete_recipe(struct job *job, json_t *parameters);

/* Checks the outputs of up to so many steps. app_history_close() follows every opening. */
bool app_history_open(struct history *history, struct job *job, bool is_flow, int most_steps);

/* Submits what is due for the field as it is after `step` steps. Only the last step may come twice. */
bool app_history_reach(struct history *history, lattask_field *gauge, int step, double time, bool is_last);

/* Waits for all that has been submitted. */
bool app_history_collect(struct history *history);

/* Collects, writes the output, and adds `files` and `history` to the report. */
bool app_history_finish(struct history *history, lattask_field *gauge, json_t *report);
void app_history_close(struct history *history);

void app_print_history(const json_t *report);

#endif
