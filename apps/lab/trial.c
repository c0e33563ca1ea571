#include "trial.h"

#include "cli/ranks.h"
#include "metrics.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The trial's choices become the job's own options, so that a refusal names them. */
static bool adopt(struct job *job, const struct option_spec *option, const char *text, const char *list_name)
{
    const bool done = app_job_assign(job, option, text);
    app_setting_named(&job->settings, option->name)->list_name = list_name;
    return done;
}

static bool start(struct job *job, const struct trial *trial, const char *tiles)
{
    if (!adopt(job, app_scheduler_option, trial->scheduler, trial->scheduler_list) ||
        !adopt(job, app_tiles_option, tiles, trial->tiles_list))
        return false;
    lattask_runtime_options placement = app_job_runtime_options(job);
    placement.loose_tiles = trial->loose_tiles;
    placement.trace = true;
    placement.tune = false;
    bool done =
        app_job_start_runtime(job, &placement) && app_job_make_lattice(job, trial->dims, &job->lattice);
    const char *codelet = NULL;
    const json_t *factor = NULL;
    json_object_foreach (trial->kernel_factors, codelet, factor)
        done = done && app_job_try_on(job, codelet,
                                      lattask_calibrate(job->runtime, codelet, app_json_to_real(factor)));
    return done;
}

static bool run_once(struct job *job, const struct trial *trial, struct lab_fields *fields, int length,
                     json_t *values, lattask_trace **trace)
{
    bool done = true;
    for (int i = 0; done && i < trial->workload->configurations; i++)
        done = trial->workload->submit(job, &fields[i], length);
    json_array_clear(values);
    for (int i = 0; done && i < trial->workload->configurations; i++)
        done = app_lab_fields_collect(job, &fields[i], values);
    lattask_trace_free(*trace);
    *trace = NULL;
    return done && app_job_try(job, lattask_trace_take(job->runtime, trace));
}

/* A short first run brings the fields to where the policy keeps them. */
static json_t *run_workload(struct job *job, const struct trial *trial)
{
    struct lab_fields fields[MOST_CONFIGURATIONS] = {0};
    json_t *const values = json_array(), *outcome = NULL;
    lattask_trace *trace = NULL;
    bool done = true;
    for (int i = 0; done && i < trial->workload->configurations; i++)
        done = app_lab_fields_begin(job, &fields[i], i) && trial->workload->prepare(job, &fields[i]);
    done = done && run_once(job, trial, fields, 1, values, &trace) &&
           run_once(job, trial, fields, trial->length, values, &trace) &&
           (lattask_trace_describe(trace)->complete ||
            FAIL(&job->failure, "the workload has too many tasks to trace: lower --length"));
    if (done && trial->graph && app_rank() == 0)
        done = app_job_try(job, lattask_output_write(trial->graph, app_fill_task_graph, trace));
    if (done) {
        outcome = app_measure_schedule(job->runtime, trace);
        json_object_update_new(outcome, json_pack("{s:O, s:b, s:o}", "values", values, "simulated",
                                                  lattask_runtime_describe(job->runtime)->simulated, "run",
                                                  app_job_describe_run(job, 0)));
    }
    lattask_trace_free(trace);
    json_decref(values);
    for (int i = 0; i < MOST_CONFIGURATIONS; i++)
        app_lab_fields_end(&fields[i]);
    return outcome;
}

static json_t *run_here(struct job *job, const struct trial *trial)
{
    char tiles[PHRASE_SIZE];
    snprintf(tiles, sizeof tiles, "%d,%d", trial->tiles[0], trial->tiles[1]);
    json_t *const outcome = start(job, trial, tiles) && trial->workload ? run_workload(job, trial) : NULL;
    app_ranks_settle(&job->failure, true);
    app_job_stop(job);
    return outcome;
}

static _Noreturn void serve(struct job *job, const struct trial *trial, int descriptor)
{
    struct progress silent = {.lock = PTHREAD_MUTEX_INITIALIZER};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    job->progress = &silent;
    json_t *const outcome = run_here(job, trial);
    json_t *const answer =
        json_pack("{s:o?, s:i, s:o}", "outcome", outcome, "status", (int)job->failure.status, "message",
                  app_json_text(job->failure.message));
    FILE *const stream = fdopen(descriptor, "w");
    _Exit(stream && json_dumpf(answer, stream, JSON_COMPACT | JSON_REAL_PRECISION(17)) == 0 &&
                  fclose(stream) == 0
              ? STATUS_DONE
              : STATUS_FAILED);
}

static json_t *take_answer(struct job *job, const struct trial *trial, FILE *stream, pid_t child)
{
    json_t *const answer = json_loadf(stream, 0, NULL), *const outcome = json_object_get(answer, "outcome");
    int status = 0;
    waitpid(child, &status, 0);
    if (!answer)
        app_failure_set(&job->failure, STATUS_FAILED, "%s under %s ended early: %s",
                        trial->workload ? trial->workload->name : "the start", trial->scheduler,
                        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "its process exited");
    else if (app_member_integer(answer, "status") != STATUS_DONE)
        app_failure_set(&job->failure, (enum exit_status)app_member_integer(answer, "status"), "%s",
                        app_member_text(answer, "message"));
    json_t *const kept = job->failure.status == STATUS_DONE ? json_incref(outcome) : NULL;
    json_decref(answer);
    return kept;
}

json_t *app_trial_run(struct job *job, const struct trial *trial)
{
    if (app_rank_count() > 1)
        return run_here(job, trial);
    int ends[2] = {-1, -1};
    const pid_t child = pipe(ends) == 0 ? app_progress_fork(job->progress) : -1;
    if (child == 0)
        serve(job, trial, ends[1]);
    FILE *const stream = child > 0 ? fdopen(ends[0], "r") : NULL;
    if (!stream)
        app_failure_set(&job->failure, STATUS_FAILED, "cannot start a process: %s", strerror(errno));
    close(ends[1]);
    json_t *const outcome = stream ? take_answer(job, trial, stream, child) : NULL;
    if (stream)
        fclose(stream);
    return outcome;
}

bool app_trial_check(struct job *job, struct trial trial)
{
    trial.workload = NULL;
    json_decref(app_trial_run(job, &trial));
    return job->failure.status == STATUS_DONE;
}
