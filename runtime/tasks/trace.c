#include "runtime/tasks/trace.h"

#include "runtime/base/error.h"
#include "runtime/data/handle.h"
#include "runtime/tasks/trace_record.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A handle's content, the task that wrote that, and its readers since. */
struct uses {
    size_t datum, writer; /* one more than their numbers, or 0 */
    struct lt_trace_numbers readers;
    unsigned trace; /* that these numbers belong to */
};

/* How a task is tied to the earlier ones. */
struct ties {
    struct lt_trace_numbers after, inputs, outputs;
};

struct lt_tracer {
    pthread_mutex_t lock;
    lattask_trace current;
    unsigned number;
    struct lt_trace_list uses; /* which handles point to */
    double bus_free[STARPU_MAXNODES][STARPU_MAXNODES];
};

static struct lt_tracer *_Atomic active; /* a copy between memories does not know its runtime */

static double now(void)
{
    return 1e-6 * starpu_timing_now();
}

static int compare_numbers(const void *left, const void *right)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return (a > b) - (a < b);
}

/* Sorts them, and drops repeats. */
static void keep_below(struct lt_trace_numbers *numbers, size_t limit)
{
    if (numbers->count > 1)
        qsort(numbers->each, numbers->count, sizeof *numbers->each, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < numbers->count && numbers->each[i] < limit; i++)
        if (kept == 0 || numbers->each[i] != numbers->each[kept - 1])
            numbers->each[kept++] = numbers->each[i];
    numbers->count = kept;
}

static struct uses *uses_of(struct lt_tracer *tracer, starpu_data_handle_t handle)
{
    struct uses *uses = starpu_data_get_user_data(handle);
    if (uses == NULL)
        starpu_data_set_user_data(
            handle, uses = lt_trace_add_item(&tracer->current, &tracer->uses, sizeof *uses, SIZE_MAX));
    if (uses != NULL && uses->trace != tracer->number)
        *uses = (struct uses){.readers.each = uses->readers.each, .trace = tracer->number};
    return uses;
}

static void add_datum(lattask_trace *trace, struct uses *uses, starpu_data_handle_t handle)
{
    uses->datum = trace->data_bytes.count + 1;
    lt_trace_add_number(trace, &trace->data_bytes, starpu_data_get_size(handle));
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
        lt_trace_add_number(trace, &ties->after, uses->writer - 1);
    if (mode & STARPU_R && uses->datum == 0)
        add_datum(trace, uses, handle);
    if (mode & STARPU_R && uses->writer != trace->tasks.count)
        lt_trace_add_number(trace, &ties->inputs, uses->datum - 1);
    if (!(mode & STARPU_W)) {
        lt_trace_add_number(trace, &uses->readers, trace->tasks.count - 1);
        return;
    }
    for (size_t i = 0; i < uses->readers.count; i++)
        lt_trace_add_number(trace, &ties->after, uses->readers.each[i]);
    uses->readers.count = 0;
    uses->writer = trace->tasks.count;
    add_datum(trace, uses, handle);
    lt_trace_add_number(trace, &ties->outputs, uses->datum - 1);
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
    lattask_traced_task *traced =
        lt_trace_add_item(&tracer->current, &tracer->current.tasks, sizeof *traced, LATTASK_MAX_TRACED);
    if (traced != NULL) {
        const struct ties ties = find_ties(tracer, task);
        *traced = (lattask_traced_task){
            .name = lt_trace_keep_name(&tracer->current, names.codelet),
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
            .job_name = lt_trace_keep_name(&tracer->current, names.job),
            .node_name = lt_trace_keep_name(&tracer->current, names.node),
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
    lattask_traced_transfer *item =
        lt_trace_add_item(&tracer->current, &tracer->current.transfers, sizeof *item, LATTASK_MAX_TRACED);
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

void lt_trace_stop(struct lt_tracer *tracer)
{
    if (tracer == NULL)
        return;
    lt_watch_copies(NULL);
    active = NULL;
    (void)starpu_profiling_status_set(STARPU_PROFILING_DISABLE);
    lt_trace_empty(&tracer->current);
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
