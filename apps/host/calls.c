/* Runs a command for a host. */
#include "host.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/command_line.h"
#include "cli/shell.h"
#include "ranks/ranks.h"
#include "steps/gauge/files.h"
#include "steps/single.h"
#include "text.h"

#include <stdlib.h>

struct lattask_host_call {
    lattask_host_request request;
    struct host host;
    struct progress progress;
    struct job job;
};

char *app_host_text(json_t *value)
{
    char *const text = app_allocated(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(17)));
    json_decref(value);
    return text;
}

void lattask_host_free(char *text)
{
    free(text);
}

int lattask_host_main(int argc, char *const *argv, lattask_host_loader load_python)
{
    return app_main(argc, argv, &(struct host){.load_python = load_python});
}

lattask_host_call *lattask_host_open(const lattask_host_request *request)
{
    app_json_setup();
    lattask_host_call *const call = app_new(1, sizeof *call);
    call->request = *request;
    call->host = (struct host){request->load_python, request->kinds,
                               request->workflow,    request->runtime,
                               request->gauge,       .modes = request->modes,
                               .owns_process = true, .lock = PTHREAD_MUTEX_INITIALIZER};
    call->job.host = &call->host;
    call->job.progress = &call->progress;
    app_progress_start_unseen(&call->progress);
    return call;
}

void lattask_host_close(lattask_host_call *call)
{
    app_progress_stop(&call->progress);
    free(call);
}

#define ROUNDING 1e-13

static lattask_status measure_distance(lattask_field *gauge, lattask_result *result)
{
    return lattask_su3_distance(gauge, ROUNDING, result);
}

/* Quarks store less of links that the reader has made SU(3), which changes last bits. The links themselves
 * say which way they are, so that a field gives its file's bits, also after a trip through an array. */
static bool judge_links(struct job *job)
{
    double distance[2];
    if (!app_job_measure(job, measure_distance, job->host->gauge, distance, 2))
        return false;
    if (!(distance[0] <= ROUNDING))
        app_job_keep_links_as_stored(job);
    return true;
}

/* No rank waits for another here, so it serves within any team's step too. */
static json_t *run_on_field(struct job *job)
{
    if (!app_job_check_unused(job, &app_placement_options,
                              "with a file: a field stays on its own runtime and tiles") ||
        !app_job_check_unused(job, &app_reading_options, "with a file"))
        return NULL;
    job->runtime = job->host->runtime;
    job->lattice = lattask_field_lattice(job->host->gauge);
    job->made_folders = json_array();
    json_t *const report =
        judge_links(job) && app_command_check(job->command, job) ? app_run_step_on_field(job) : NULL;
    if (job->failure.status != STATUS_DONE)
        app_job_remove_empty_folders(job);
    if (report)
        json_object_set_new(report, "run",
                            app_job_describe_run(job, app_wall_seconds() - job->progress->started));
    json_decref(job->made_folders);
    return report;
}

/* The process goes on after a failure, so ranks stop their runtime too, wherever all their work has ended. */
static json_t *run_on_own_runtime(struct job *job, const void *communicator)
{
    if (communicator)
        app_ranks_adopt(communicator);
    json_t *const report = app_run_job(job);
    const bool has_begun = job->runtime && lattask_runtime_describe(job->runtime)->tasks > 0;
    if (app_group_any(app_all_ranks(), report != NULL) || !app_group_any(app_all_ranks(), has_begun))
        app_job_stop_runtime(job);
    if (communicator)
        app_ranks_adopt(NULL);
    return report;
}

char *lattask_host_run(lattask_host_call *call, lattask_field **gauge, lattask_eigenpairs **modes)
{
    const lattask_host_request *const request = &call->request;
    struct job *const job = &call->job;
    json_t *report = NULL;
    if (app_command_line_parse(app_command_named(request->words[0]), request->word_count - 1,
                               request->words + 1, job, &(enum request){REQUEST_JSON}))
        report = request->gauge ? run_on_field(job) : run_on_own_runtime(job, request->communicator);
    *gauge = call->host.gauge_left;
    *modes = call->host.modes_left;
    return app_host_text(json_pack("{s:i, s:o, s:o?}", "status", job->failure.status, "message",
                                   app_json_text(job->failure.message), "report", report));
}

char *lattask_host_news(lattask_host_call *call)
{
    return app_host_text(app_progress_news(&call->progress));
}

void lattask_host_stop(lattask_host_call *call, const char *reason)
{
    app_host_stop(&call->host, reason);
}
