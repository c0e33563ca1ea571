#include "runs.h"

#include "base/memory.h"
#include "metrics.h"
#include "output/graphs.h"
#include "ranks/ranks.h"

#include <stdlib.h>

/* Only the first rank's is reported. */
static bool check_trace(struct job *job, const lattask_trace *trace)
{
    const lattask_trace_info *const info = lattask_trace_describe(trace);
    if (info->tasks == 0 && app_rank() == 0)
        return FAIL(&job->failure, "the first rank has run no task, so there is no schedule to study");
    return info->complete ||
           FAIL(&job->failure,
                "the workload has more than the %d tasks or transfers that a trace holds: make it shorter",
                LATTASK_MAX_TRACED);
}

bool app_runs_add(struct runs *runs, struct job *job, json_t *values)
{
    lattask_trace *trace = NULL;
    if (!app_job_try(job, lattask_trace_take(job->runtime, &trace)) || !check_trace(job, trace)) {
        lattask_trace_free(trace);
        json_decref(values);
        return false;
    }
    json_t *const outcome = app_measure_schedule(job->runtime, trace);
    json_object_update_new(outcome, json_pack("{s:o, s:b, s:o}", "values", values, "simulated",
                                              lattask_runtime_describe(job->runtime)->simulated, "run",
                                              app_job_describe_run(job, 0)));
    runs->each = app_grow(runs->each, runs->count, sizeof *runs->each);
    runs->each[runs->count++] = (struct run){trace, outcome};
    return true;
}

static int by_makespan(const void *left, const void *right)
{
    const double a = app_member_real(((const struct run *)left)->outcome, "makespan"),
                 b = app_member_real(((const struct run *)right)->outcome, "makespan");
    return (a > b) - (a < b);
}

json_t *app_runs_conclude(struct runs *runs, struct job *job, const struct trial *trial)
{
    json_t *const makespans = json_array();
    bool agree = true;
    for (const struct run *run = runs->each; run < runs->each + runs->count; run++) {
        json_array_append(makespans, json_object_get(run->outcome, "makespan"));
        agree &= json_equal(json_object_get(run->outcome, "values"),
                            json_object_get(runs->each->outcome, "values"));
    }
    qsort(runs->each, runs->count, sizeof *runs->each, by_makespan);
    const struct run *const median = &runs->each[(runs->count - 1) / 2];
    json_object_update_new(median->outcome,
                           json_pack("{s:o, s:b}", "makespans", makespans, "bits_agree", agree));
    return !trial->graphs || app_rank() > 0 || app_graphs_write(job, trial, median->trace, median->outcome)
               ? json_incref(median->outcome)
               : NULL;
}

void app_runs_free(const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        lattask_trace_free(runs->each[i].trace);
        json_decref(runs->each[i].outcome);
    }
    free(runs->each);
}
