#include "graphs.h"

#include "base/memory.h"
#include "command/outputs.h"
#include "wfformat.h"

#include <stdlib.h>

#define DOT_START "digraph tasks {"

static bool fill_dot(FILE *file, void *context)
{
    const lattask_trace *const trace = ((const struct traced_run *)context)->trace;
    const lattask_traced_task *task = NULL;
    fputs(DOT_START "\n", file);
    for (size_t i = 0; (task = lattask_trace_task(trace, i)); i++) {
        fprintf(file,
                "  %zu [label=\"%s\", job=%d, tile=%d, iteration=%d, steps=%d, flops=%.0f, bytes=%.0f, "
                "cpu_us=%.2f, gpu_us=%.2f, worker=%d, measured_us=%.2f];\n",
                i, task->name, task->job, task->tile, task->iteration, task->steps, task->flops, task->bytes,
                1e6 * task->cpu_seconds, 1e6 * task->gpu_seconds, task->worker,
                1e6 * (task->end - task->start));
        for (size_t k = 0; k < task->after_count; k++)
            fprintf(file, "  %zu -> %zu;\n", task->after[k], i);
    }
    fputs("}\n", file);
    return true;
}

static bool is_dot(const char *path)
{
    return app_file_starts_with(path, DOT_START);
}

static const struct format {
    const char *ending;
    file_kind *kind;
    bool (*fill)(FILE *file, void *run);
} formats[] = {{".dot", is_dot, fill_dot}, {".wfformat.json", app_is_wfformat, app_fill_wfformat}, {0}};

bool app_graphs_check(struct job *job, const char *stem)
{
    bool fine = true;
    for (const struct format *format = formats; fine && format->ending; format++) {
        char *const path = app_format("%s%s", stem, format->ending);
        fine = app_job_check_replaceable(job, path, format->kind);
        free(path);
    }
    return fine;
}

bool app_graphs_write(struct job *job, const struct trial *trial, const lattask_trace *trace,
                      const json_t *metrics)
{
    bool done = true;
    for (const struct format *format = formats; done && format->ending; format++) {
        char *const path = app_format("%s%s", trial->graphs, format->ending);
        done = app_job_try(
            job, lattask_output_write(path, format->fill, &(struct traced_run){trial, trace, metrics}));
        free(path);
    }
    return done;
}
