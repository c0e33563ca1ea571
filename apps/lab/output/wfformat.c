/* The lists are printed an item at a time, since there may be millions. */
#include "wfformat.h"

#include "base/memory.h"
#include "base/paths.h"
#include "command/outputs.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/utsname.h>

#define WFFORMAT_START "{\"schemaVersion\":\"1.5\",\"runtimeSystem\":{\"name\":\"lattask\","

/* Takes the value. */
static void print_json(FILE *file, const char *before, json_t *value)
{
    fputs(before, file);
    json_dumpf(value, file, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    json_decref(value);
}

static void print_item(FILE *file, size_t number, json_t *item)
{
    print_json(file, number > 0 ? ",\n" : "\n", item);
}

static json_t *id_of(const char *kind, size_t number)
{
    return json_sprintf("%s_%zu", kind, number);
}

static json_t *ids_of(const char *kind, const size_t *numbers, size_t count)
{
    json_t *const ids = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(ids, id_of(kind, numbers[i]));
    return ids;
}

struct children {
    size_t count, *each;
};

static void print_tasks(FILE *file, const lattask_trace *trace)
{
    struct children *const children = app_new(lattask_trace_describe(trace)->tasks, sizeof *children);
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(trace, i)); i++) {
        for (size_t k = 0; k < task->after_count; k++) {
            struct children *const own = &children[task->after[k]];
            own->each = app_grow(own->each, own->count, sizeof *own->each);
            own->each[own->count++] = i;
        }
    }
    for (size_t i = 0; (task = lattask_trace_task(trace, i)); i++) {
        print_item(file, i,
                   json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "name", app_json_text(task->name), "id",
                             id_of("task", i), "parents", ids_of("task", task->after, task->after_count),
                             "children", ids_of("task", children[i].each, children[i].count), "inputFiles",
                             ids_of("data", task->inputs, task->input_count), "outputFiles",
                             ids_of("data", task->outputs, task->output_count)));
        free(children[i].each);
    }
    free(children);
}

static void print_files(FILE *file, const lattask_trace *trace)
{
    for (size_t i = 0; i < lattask_trace_describe(trace)->data; i++)
        print_item(file, i,
                   json_pack("{s:o, s:I}", "id", id_of("data", i), "sizeInBytes",
                             (json_int_t)lattask_trace_datum_bytes(trace, i)));
}

/* It must be a host's name, such as gpu-0. */
static json_t *node_name_of(const struct traced_run *run, size_t worker)
{
    char name[PHRASE_SIZE];
    snprintf(name, sizeof name, "%s", app_text_at(json_object_get(run->metrics, "workers"), worker));
    for (char *c = name; *c; c++)
        *c = (char)(*c == ' ' ? '-' : tolower((unsigned char)*c));
    return json_string(name);
}

static void print_machines(FILE *file, const struct traced_run *run)
{
    struct utsname system = {0};
    uname(&system);
    for (size_t i = 0; i < json_array_size(json_object_get(run->metrics, "workers")); i++)
        print_item(file, i,
                   json_pack("{s:o, s:s, s:s, s:{s:i}}", "nodeName", node_name_of(run, i), "system", "linux",
                             "architecture", system.machine, "cpu", "coreCount", 1));
}

static json_int_t bytes_of(const lattask_trace *trace, const size_t *data, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += lattask_trace_datum_bytes(trace, data[i]);
    return (json_int_t)bytes;
}

static json_t *command_of(const lattask_traced_task *task)
{
    json_t *const arguments = json_array();
    if (task->job_name)
        json_array_append_new(arguments, app_json_text(task->job_name));
    if (task->node_name)
        json_array_append_new(arguments, app_json_text(task->node_name));
    json_array_append_new(arguments, json_sprintf("tile=%d", task->tile));
    return json_pack("{s:o, s:o}", "program", app_json_text(task->name), "arguments", arguments);
}

static void print_times(FILE *file, const struct traced_run *run)
{
    const lattask_traced_task *task = NULL;
    for (size_t i = 0; (task = lattask_trace_task(run->trace, i)); i++)
        print_item(file, i,
                   json_pack("{s:o, s:f, s:o, s:i, s:I, s:I, s:[o]}", "id", id_of("task", i),
                             "runtimeInSeconds", task->end - task->start, "command", command_of(task),
                             "coreCount", 1, "readBytes",
                             bytes_of(run->trace, task->inputs, task->input_count), "writtenBytes",
                             bytes_of(run->trace, task->outputs, task->output_count), "machines",
                             node_name_of(run, (size_t)task->worker)));
}

bool app_fill_wfformat(FILE *file, void *context)
{
    const struct traced_run *const run = context;
    char now[PHRASE_SIZE];
    strftime(now, sizeof now, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    char *const description =
        app_format("%s under the policy %s%s", run->trial->workload.name, run->trial->scheduler,
                   app_member_flag(run->metrics, "simulated") ? ", simulated" : "");
    print_json(file, WFFORMAT_START "\"version\":", json_string(lattask_version()));
    print_json(file, "},\n\"name\":", app_json_text(app_file_name(run->trial->graphs)));
    print_json(file, ",\"description\":", app_json_text(description));
    print_json(file, ",\"createdAt\":", json_string(now));
    fputs(",\n\"workflow\":{\"specification\":{\"tasks\":[", file);
    print_tasks(file, run->trace);
    fputs("],\n\"files\":[", file);
    print_files(file, run->trace);
    print_json(file, "]},\n\"execution\":{\"executedAt\":", json_string(now));
    print_json(file, ",\"makespanInSeconds\":", json_real(app_member_real(run->metrics, "makespan")));
    fputs(",\"machines\":[", file);
    print_machines(file, run);
    fputs("],\n\"tasks\":[", file);
    print_times(file, run);
    fputs("]}}}\n", file);
    free(description);
    return true;
}

bool app_is_wfformat(const char *path)
{
    return app_file_starts_with(path, WFFORMAT_START);
}
