/* A trial's timed runs, and what they come to. */
#ifndef APP_LAB_RUNS_H
#define APP_LAB_RUNS_H

#include "trial.h"

/* Starts as zeros. */
struct runs {
    size_t count;
    struct run {
        lattask_trace *trace;
        json_t *outcome;
    } * each;
};

/* Ends a run: all that the job's runtime has done since its trace was last taken. It takes `values`, which is
 * what the run has computed. */
bool app_runs_add(struct runs *runs, struct job *job, json_t *values);

/* Writes the graphs of the median run, and gives a new object with that run's metrics, `values`, `simulated`
 * and `run`. Its `makespans` and `bits_agree` are of all the runs. NULL after a failure. */
json_t *app_runs_conclude(struct runs *runs, struct job *job, const struct trial *trial);

void app_runs_free(const struct runs *runs);

#endif
