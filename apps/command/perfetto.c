#include "perfetto.h"

#include "base/memory.h"
#include "base/paths.h"
#include "command.h"
#include "outputs.h"
#include "ranks/ranks.h"

#include <math.h>
#include <stdlib.h>

#define PERFETTO_START "{\"traceEvents\":"

struct writing {
    const struct job *job;
    const lattask_trace *trace;
};

/* Takes the event. One at a time, since there may be millions. */
static void print_event(FILE *file, const char *separator, json_t *event)
{
    json_object_set_new(event, "pid", json_integer(app_rank()));
    fputs(separator, file);
    json_dumpf(event, file, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

/* Perfetto counts whole nanoseconds. */
static double microseconds_of(double seconds)
{
    return round(1e9 * seconds) / 1e3;
}

/* What no graph's node has named belongs to the command and its file. */
static json_t *describe_task(const struct job *job, const lattask_traced_task *task, size_t number)
{
    const char *const file = job->command->step ? app_file_name(job->operands[0]) : NULL;
    const char *const configuration = task->job_name ? task->job_name : file;
    json_t *const after = json_array();
    for (size_t k = 0; k < task->after_count; k++)
        json_array_append_new(after, json_integer((json_int_t)task->after[k]));
    return json_pack("{s:I, s:o*, s:o, s:i, s:i, s:i, s:i, s:f, s:f, s:f, s:o}", "task", (json_int_t)number,
                     "configuration", configuration ? app_json_text(configuration) : NULL, "step",
                     app_json_text(task->node_name ? task->node_name : job->command->name), "job", task->job,
                     "tile", task->tile, "iteration", task->iteration, "steps", task->steps, "flops",
                     task->flops, "bytes", task->bytes, "seconds_to_end", task->seconds_to_end, "after",
                     after);
}

static void print_tasks(FILE *file, const struct writing *writing)
{
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(writing->trace, i)); i++)
        print_event(file, ",\n",
                    json_pack("{s:s, s:s, s:o, s:i, s:f, s:f, s:o}", "ph", "X", "cat", "task", "name",
                              app_json_text(task->name), "tid", task->worker + 1, "ts",
                              microseconds_of(task->start), "dur", microseconds_of(task->end - task->start),
                              "args", describe_task(writing->job, task, i)));
}

/* An end of a flow belongs to the slice that encloses it, so it lies in the middle of that. */
static void print_flow_end(FILE *file, const char *phase, size_t flow, const lattask_traced_task *task)
{
    print_event(file, ",\n",
                json_pack("{s:s, s:s, s:s, s:s, s:I, s:i, s:f}", "ph", phase, "bp", "e", "cat", "dependency",
                          "name", "after", "id", (json_int_t)flow, "tid", task->worker + 1, "ts",
                          microseconds_of((task->start + task->end) / 2)));
}

static void print_dependencies(FILE *file, const lattask_trace *trace)
{
    const lattask_traced_task *task = NULL;
    for (size_t i = 0, flow = 0; (task = lattask_trace_task(trace, i)); i++) {
        for (size_t k = 0; k < task->after_count; k++, flow++) {
            print_flow_end(file, "s", flow, lattask_trace_task(trace, task->after[k]));
            print_flow_end(file, "f", flow, task);
        }
    }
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
                                  microseconds_of(ends ? transfer->end : transfer->start), "args", "bytes",
                                  transfer->bytes));
        free(name);
    }
}

json_t *app_name_workers(const lattask_runtime *runtime)
{
    const int streams = lattask_runtime_describe(runtime)->streams;
    json_t *const names = json_array();
    lattask_worker worker = {.size = sizeof worker};
    for (int i = 0, stream = 0; lattask_worker_describe(runtime, i, &worker); i++)
        json_array_append_new(names,
                              worker.is_gpu && streams > 1
                                  ? json_sprintf("GPU %d stream %d", worker.device, stream++ % streams)
                                  : json_sprintf("%s %d", worker.is_gpu ? "GPU" : "core", worker.device));
    return names;
}

static bool fill(FILE *file, void *context)
{
    const struct writing *const writing = context;
    print_event(file, PERFETTO_START "[\n",
                json_pack("{s:s, s:s, s:{s:o}}", "ph", "M", "name", "process_name", "args", "name",
                          json_sprintf("lattask, rank %d", app_rank())));
    json_t *const workers = app_name_workers(writing->job->runtime);
    for (size_t i = 0; i < json_array_size(workers); i++)
        print_event(file, ",\n",
                    json_pack("{s:s, s:s, s:i, s:{s:O}}", "ph", "M", "name", "thread_name", "tid", (int)i + 1,
                              "args", "name", json_array_get(workers, i)));
    json_decref(workers);
    print_tasks(file, writing);
    print_dependencies(file, writing->trace);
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
    const bool done = app_perfetto_check(job, path) &&
                      app_job_try(job, lattask_trace_take(job->runtime, &trace)) &&
                      app_job_try(job, lattask_output_write(own, fill, &(struct writing){job, trace}));
    if (done && !lattask_trace_describe(trace)->complete)
        app_progress_warn(job->progress, own, "the trace ends early, at its limit of two million events");
    lattask_trace_free(trace);
    free(own);
    return done;
}
