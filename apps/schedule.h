/* What `smear` and `flow` share: a field that is smoothed step by step, while earlier steps are measured and
 * written. */
#ifndef LT_APPS_SCHEDULE_H
#define LT_APPS_SCHEDULE_H

#include "probe.h"
#include "snapshot.h"

extern const struct option_group lt_schedule_options;

enum { MAX_STEPS = 100000, PROBES_AHEAD = 16 };

struct schedule {
    struct job *job;
    lattask_field *gauge;
    lattask_smoother *smoother;
    bool is_flow; /* its entries have a time, and E is measured at every step */
    int step;

    struct probe probes[PROBES_AHEAD];
    json_t *entries[PROBES_AHEAD];
    int submitted, collected;
    double *times, *energies; /* of each that is collected */
    json_t *history, *files;

    struct snapshot snapshot;
    int snapshot_step;
};

bool lt_schedule_is_single(const struct job *job);

/* Checks the output, and reads the job's file. */
bool lt_schedule_open(struct schedule *schedule, struct job *job, bool is_flow);

/* Submits what is due for the field as it is after `step` steps. Only the last step may come twice. */
bool lt_schedule_reach(struct schedule *schedule, int step, double time, bool is_last);

/* Waits for all that has been submitted. */
bool lt_schedule_collect(struct schedule *schedule);

/* Follows every opening. Unless the job has failed, it writes the output and returns `report`, with the
 * history added. It takes the report either way. */
json_t *lt_schedule_close(struct schedule *schedule, json_t *report);

/* Warns where a step multiplies short waves by more than 1. `advice` names the option to change. */
void lt_warn_of_growth(struct job *job, double growth, const char *advice);

void lt_print_history(const json_t *report);

#endif
