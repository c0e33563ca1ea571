#include "perfetto.h"

#include "memory.h"
#include "overwriting.h"
#include "ranks.h"

#include <stdlib.h>

#define PERFETTO_START "{\"traceEvents\":"

struct writing {
    const lattask_runtime *runtime;
    const lattask_trace *trace;
};

/* Takes the event. One at a time, since there may be millions. */
static void print_event(FILE *file, const char *separator, json_t *event)
{
    json_object_set_new(event, "pid", json_integer(app_rank()));
    fputs(separator, file);
    json_dumpf(event, file, JSON_COMPACT | JSON_REAL_PRECISION(13));
    json_decref(event);
}

static void print_tasks(FILE *file, const lattask_trace *trace)
{
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(trace, i)); i++)
        print_event(file, ",\n",
                    json_pack("{s:s, s:s, s:s, s:i, s:f, s:f, s:{s:I, s:i, s:i, s:i, s:f, s:f}}", "ph", "X",
                              "cat", "task", "name", task->name, "tid", task->worker + 1, "ts",
                              1e6 * task->start, "dur", 1e6 * (task->end - task->start), "args", "task",
                              (json_int_t)i, "tile", task->tile, "iteration", task->iteration, "steps",
                              task->steps, "flops", task->flops, "bytes", task->bytes));
}

/* Transfers overlap, so each is a pair of asynchronous events. */
static void print_transfers(FILE *file, const lattask_trace *trace)
{
    const lattask_traced_transfer *transfer = NULL;
    for (size_t i = 0; (transfer = lattask_trace_transfer(trace, i)); i++) {
        char *const name = app_format("%s %d to %d", transfer->between_ranks ? "rank" : "memory",
                                      transfer->from, transfer->to);
        for (int ends = 0; ends < 2; ends++)
            print_event(file, ",\n",
                        json_pack("{s:s, s:s, s:s, s:I, s:f, s:{s:f}}", "ph", ends ? "e" : "b", "cat",
                                  "transfer", "name", name, "id", (json_int_t)i, "ts",
                                  1e6 * (ends ? transfer->end : transfer->start), "args", "bytes",
                                  transfer->bytes));
        free(name);
    }
}

static bool fill(FILE *file, void *context)
{
    const struct writing *const writing = context;
    print_event(file, PERFETTO_START "[\n",
                json_pack("{s:s, s:s, s:{s:o}}", "ph", "M", "name", "process_name", "args", "name",
                          json_sprintf("lattask, rank %d", app_rank())));
    lattask_worker worker = {.size = sizeof worker};
    for (int i = 0; lattask_worker_describe(writing->runtime, i, &worker); i++)
        print_event(file, ",\n",
                    json_pack("{s:s, s:s, s:i, s:{s:o}}", "ph", "M", "name", "thread_name", "tid", i + 1,
                              "args", "name",
                              json_sprintf("%s %d", worker.is_gpu ? "GPU" : "core", worker.device)));
    print_tasks(file, writing->trace);
    print_transfers(file, writing->trace);
    fputs("\n]}\n", file);
    return true;
}

static bool is_trace(const char *path)
{
    return app_file_starts_with(path, PERFETTO_START);
}

/* For free(). */
static char *own_path(const char *path)
{
    return app_rank() > 0 ? app_format("%s.%d", path, app_rank()) : app_format("%s", path);
}

bool app_perfetto_check(struct job *job, const char *path)
{
    char *const own = own_path(path);
    const bool fine = app_job_check_output(job, own, is_trace);
    free(own);
    return fine;
}

/* It checks again, since the job may have written its results there. */
bool app_perfetto_write(struct job *job, const char *path)
{
    lattask_trace *trace = NULL;
    char *const own = own_path(path);
    const bool done =
        app_perfetto_check(job, path) && app_job_try(job, lattask_trace_take(job->runtime, &trace)) &&
        app_job_try(job, lattask_output_write(own, fill, &(struct writing){job->runtime, trace}));
    if (done && !lattask_trace_describe(trace)->complete)
        app_progress_warn(job->progress, own, "the trace ends early, at its limit of two million events");
    lattask_trace_free(trace);
    free(own);
    return done;
}
