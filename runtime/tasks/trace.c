#include "runtime/tasks/trace.h"

#include "runtime/base/error.h"
#include "runtime/data/handle.h"

#include <math.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Its items stay where they are, since workers fill them in later. */
struct list {
    size_t count;
    void **items;
};

struct numbers {
    size_t count, *each;
};

/* A handle's content, the task that wrote that, and its readers since. */
struct uses {
    size_t datum, writer; /* one more than their numbers, or 0 */
    struct numbers readers;
    unsigned trace; /* that these numbers belong to */
};

/* How a task is tied to the earlier ones. */
struct ties {
    struct numbers after, inputs, outputs;
};

struct lattask_trace {
    lattask_trace_info info;
    struct list tasks, transfers;
    struct numbers data_bytes;
    void *names; /* a tree of tsearch() */
};

struct lt_tracer {
    pthread_mutex_t lock;
    lattask_trace current;
    unsigned number;
    struct list uses; /* which handles point to */
    double bus_free[STARPU_MAXNODES][STARPU_MAXNODES];
};

static struct lt_tracer *_Atomic active; /* a copy between memories does not know its runtime */

static double now(void)
{
    return 1e-6 * starpu_timing_now();
}

/* An array that is full at every power of two. */
static void *grown(void *array, size_t count, size_t size)
{
    return (count & (count - 1)) != 0 ? array : reallocarray(array, count > 0 ? 2 * count : 1, size);
}

/* A trace that cannot grow ends there. */
static void *add_item(struct lt_tracer *tracer, struct list *list, size_t size)
{
    bool *complete = &tracer->current.info.complete;
    void **items = *complete && (list == &tracer->uses || list->count < LATTASK_MAX_TRACED)
                       ? grown(list->items, list->count, sizeof *items)
                       : NULL;
    void *item = items != NULL ? calloc(1, size) : NULL;
    list->items = items != NULL ? items : list->items;
    if (item != NULL)
        list->items[list->count++] = item;
    *complete = item != NULL;
    return item;
}

static void add_number(lattask_trace *trace, struct numbers *numbers, size_t number)
{
    size_t *larger = grown(numbers->each, numbers->count, sizeof number);
    trace->info.complete &= larger != NULL;
    if (larger != NULL)
        (numbers->each = larger)[numbers->count++] = number;
}

static int compare_numbers(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

/* Sorts them, and drops repeats. */
static void keep_below(struct numbers *numbers, size_t limit)
{
    if (numbers->count > 1)
        qsort(numbers->each, numbers->count, sizeof *numbers->each, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < numbers->count && numbers->each[i] < limit; i++)
        if (kept == 0 || numbers->each[i] != numbers->each[kept - 1])
            numbers->each[kept++] = numbers->each[i];
    numbers->count = kept;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* The trace's own copy of a name, which may be NULL. */
static const char *keep_name(lattask_trace *trace, const char *name)
{
    if (name == NULL)
        return NULL;
    char *const *known = tfind(name, &trace->names, compare_names);
    if (known != NULL)
        return *known;
    char *copy = strdup(name);
    if (copy != NULL && tsearch(copy, &trace->names, compare_names) != NULL)
        return copy;
    free(copy);
    trace->info.complete = false;
    return "";
}

static struct uses *uses_of(struct lt_tracer *tracer, starpu_data_handle_t handle)
{
    struct uses *uses = starpu_data_get_user_data(handle);
    if (uses == NULL)
        starpu_data_set_user_data(handle, uses = add_item(tracer, &tracer->uses, sizeof *uses));
    if (uses != NULL && uses->trace != tracer->number)
        *uses = (struct uses){.readers.each = uses->readers.each, .trace = tracer->number};
    return uses;
}

static void add_datum(lattask_trace *trace, struct uses *uses, starpu_data_handle_t handle)
{
    uses->datum = trace->data_bytes.count + 1;
    add_number(trace, &trace->data_bytes, starpu_data_get_size(handle));
}

/* Of the last task. */
static void follow_uses(struct lt_tracer *tracer, struct ties *ties, starpu_data_handle_t handle,
                        enum starpu_data_access_mode mode)
{
    lattask_trace *trace = &tracer->current;
    struct uses *uses = uses_of(tracer, handle);
    if (uses == NULL)
        return;
    if (uses->writer > 0)
        add_number(trace, &ties->after, uses->writer - 1);
    if (mode & STARPU_R && uses->datum == 0)
        add_datum(trace, uses, handle);
    if (mode & STARPU_R && uses->writer != trace->tasks.count)
        add_number(trace, &ties->inputs, uses->datum - 1);
    if (!(mode & STARPU_W)) {
        add_number(trace, &uses->readers, trace->tasks.count - 1);
        return;
    }
    for (size_t i = 0; i < uses->readers.count; i++)
        add_number(trace, &ties->after, uses->readers.each[i]);
    uses->readers.count = 0;
    uses->writer = trace->tasks.count;
    add_datum(trace, uses, handle);
    add_number(trace, &ties->outputs, uses->datum - 1);
}

static struct ties find_ties(struct lt_tracer *tracer, const struct starpu_task *task)
{
    struct ties ties = {0};
    for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
        follow_uses(tracer, &ties, STARPU_TASK_GET_HANDLE(task, i), STARPU_TASK_GET_MODE(task, i));
    keep_below(&ties.after, tracer->current.tasks.count - 1);
    keep_below(&ties.inputs, tracer->current.data_bytes.count);
    return ties;
}

static void note_times(void *argument)
{
    lattask_traced_task *traced = argument;
    struct starpu_profiling_task_info *times = starpu_task_get_current()->profiling_info;
    traced->worker = times->workerid;
    traced->start = 1e-6 * starpu_timing_timespec_to_us(&times->start_time);
    traced->end = 1e-6 * starpu_timing_timespec_to_us(&times->end_time);
}

void lt_trace_task(struct lt_tracer *tracer, struct starpu_task *task, const lattask_task_info *description,
                   struct lt_task_names names)
{
    if (tracer == NULL)
        return;
    (void)pthread_mutex_lock(&tracer->lock);
    lattask_traced_task *traced = add_item(tracer, &tracer->current.tasks, sizeof *traced);
    if (traced != NULL) {
        const struct ties ties = find_ties(tracer, task);
        *traced = (lattask_traced_task){
            .name = keep_name(&tracer->current, names.codelet),
            .steps = description->steps,
            .tile = description->tile,
            .iteration = description->iteration,
            .flops = description->flops,
            .bytes = description->bytes,
            .cpu_seconds = description->cpu_seconds,
            .gpu_seconds = description->gpu_seconds,
            .after_count = ties.after.count,
            .after = ties.after.each,
            .input_count = ties.inputs.count,
            .output_count = ties.outputs.count,
            .inputs = ties.inputs.each,
            .outputs = ties.outputs.each,
            .job_name = keep_name(&tracer->current, names.job),
            .node_name = keep_name(&tracer->current, names.node),
            .job = description->job,
            .seconds_to_end = description->seconds_to_end,
        };
        task->epilogue_callback_func = note_times;
        task->epilogue_callback_arg = traced;
    }
    (void)pthread_mutex_unlock(&tracer->lock);
}

/* A copy that is still under way queues behind the others on its bus. */
static void *add_transfer(struct lt_tracer *tracer, lattask_traced_transfer transfer, double seconds_left)
{
    (void)pthread_mutex_lock(&tracer->lock);
    if (seconds_left > 0) {
        double *bus_free = &tracer->bus_free[transfer.from][transfer.to];
        transfer.start = fmax(transfer.start, *bus_free);
        transfer.end = *bus_free = transfer.start + seconds_left;
    }
    lattask_traced_transfer *item = add_item(tracer, &tracer->current.transfers, sizeof *item);
    if (item != NULL)
        *item = transfer;
    (void)pthread_mutex_unlock(&tracer->lock);
    return item;
}

void *lt_trace_message(struct lt_tracer *tracer, int from, int to, size_t bytes)
{
    if (tracer == NULL)
        return NULL;
    return add_transfer(tracer, (lattask_traced_transfer){true, from, to, (double)bytes, now(), now()}, 0);
}

void lt_trace_message_ended(void *transfer)
{
    if (transfer != NULL)
        ((lattask_traced_transfer *)transfer)->end = now();
}

static void trace_copy(unsigned from, unsigned to, size_t bytes, double start, bool is_under_way)
{
    struct lt_tracer *tracer = active;
    if (tracer != NULL)
        add_transfer(tracer,
                     (lattask_traced_transfer){false, (int)from, (int)to, (double)bytes, 1e-6 * start, now()},
                     is_under_way ? 1e-6 * starpu_transfer_predict(from, to, bytes) : 0);
}

/* Since the last call. */
static double count_bytes_moved(void)
{
    double bytes = 0;
    for (int bus = 0; bus < starpu_bus_get_count(); bus++) {
        struct starpu_profiling_bus_info info = {0};
        (void)starpu_bus_get_profiling_info(bus, &info);
        bytes += (double)info.transferred_bytes;
    }
    return bytes;
}

struct lt_tracer *lt_trace_start(void)
{
    if (!lt_ok() || !LT_REQUIRE(active == NULL, "another runtime is being traced"))
        return NULL;
    struct lt_tracer *tracer = lt_allocate(1, sizeof *tracer, "the trace");
    if (tracer == NULL)
        return NULL;
    (void)pthread_mutex_init(&tracer->lock, NULL);
    tracer->current.info.complete = true;
    (void)starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
    active = tracer;
    lt_watch_copies(trace_copy);
    return tracer;
}

static void empty(lattask_trace *trace)
{
    for (size_t i = 0; i < trace->tasks.count; i++) {
        lattask_traced_task *task = trace->tasks.items[i];
        free((void *)task->after);
        free((void *)task->inputs);
        free((void *)task->outputs);
        free(task);
    }
    for (size_t i = 0; i < trace->transfers.count; i++)
        free(trace->transfers.items[i]);
    free(trace->tasks.items);
    free(trace->transfers.items);
    free(trace->data_bytes.each);
    tdestroy(trace->names, free);
}

void lt_trace_stop(struct lt_tracer *tracer)
{
    if (tracer == NULL)
        return;
    lt_watch_copies(NULL);
    active = NULL;
    (void)starpu_profiling_status_set(STARPU_PROFILING_DISABLE);
    empty(&tracer->current);
    for (size_t i = 0; i < tracer->uses.count; i++) {
        free(((struct uses *)tracer->uses.items[i])->readers.each);
        free(tracer->uses.items[i]);
    }
    free(tracer->uses.items);
    (void)pthread_mutex_destroy(&tracer->lock);
    free(tracer);
}

lattask_trace *lt_trace_take(struct lt_tracer *tracer)
{
    lattask_trace *trace = lt_allocate(1, sizeof *trace, "the trace");
    if (trace == NULL)
        return NULL;
    (void)pthread_mutex_lock(&tracer->lock);
    *trace = tracer->current;
    tracer->current = (lattask_trace){.info.complete = true};
    tracer->number++;
    (void)pthread_mutex_unlock(&tracer->lock);
    trace->info.tasks = trace->tasks.count;
    trace->info.transfers = trace->transfers.count;
    trace->info.data = trace->data_bytes.count;
    trace->info.bytes_moved = count_bytes_moved();
    return trace;
}

void lattask_trace_free(lattask_trace *trace)
{
    if (trace != NULL)
        empty(trace);
    free(trace);
}

const lattask_trace_info *lattask_trace_describe(const lattask_trace *trace)
{
    return &trace->info;
}

const lattask_traced_task *lattask_trace_task(const lattask_trace *trace, size_t number)
{
    return number < trace->tasks.count ? trace->tasks.items[number] : NULL;
}

const lattask_traced_transfer *lattask_trace_transfer(const lattask_trace *trace, size_t number)
{
    return number < trace->transfers.count ? trace->transfers.items[number] : NULL;
}

size_t lattask_trace_datum_bytes(const lattask_trace *trace, size_t number)
{
    return number < trace->data_bytes.count ? trace->data_bytes.each[number] : 0;
}
