#include "trial.h"

#include "ranks/ranks.h"
#include "rehearsal.h"
#include "workloads/built_in.h"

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

static json_t *run_here(const struct job *study, const struct trial *trial, struct failure *failure)
{
    struct progress silent = {.lock = PTHREAD_MUTEX_INITIALIZER, .unseen = json_array()};
    struct job job = *study;
    job.progress = &silent;
    job.terms = &trial->terms;
    char tiles[PHRASE_SIZE];
    snprintf(tiles, sizeof tiles, "%d,%d", trial->tiles[0], trial->tiles[1]);
    struct runs runs = {0};
    const bool done = adopt(&job, app_scheduler_option, trial->scheduler, trial->scheduler_list) &&
                      (trial->tiles[0] == 0 || adopt(&job, app_tiles_option, tiles, trial->tiles_list)) &&
                      (trial->workload.built_in ? app_run_built_in : app_rehearse)(&job, trial, &runs);
    json_t *const outcome = done && runs.count > 0 ? app_runs_conclude(&runs, &job, trial) : NULL;
    app_runs_free(&runs);
    app_group_settle(app_all_ranks(), &job.failure, true);
    app_job_stop(&job);
    json_decref(silent.unseen);
    *failure = job.failure;
    return outcome;
}

static _Noreturn void serve(struct job *job, const struct trial *trial, int descriptor)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    json_t *const outcome = run_here(job, trial, &job->failure);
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
        app_failure_set(&job->failure, STATUS_FAILED, "%s under %s ended early: %s", trial->workload.name,
                        trial->scheduler,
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
        return run_here(job, trial, &job->failure);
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
