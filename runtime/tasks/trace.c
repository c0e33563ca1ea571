#include "runtime/tasks/trace.h"

#include "runtime/base/error.h"
#include "runtime/data/handle.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* Its items stay where they are, since workers fill them in later. */
struct list {
    size_t count;
    void **items;
};

/* A handle's last writer, and its readers since. */
struct uses {
    size_t writer; /* one more than its number, or 0 */
    size_t reader_count, *readers;
    unsigned trace; /* that these numbers belong to */
};

struct lattask_trace {
    lattask_trace_info info;
    struct list tasks, transfers;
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

static void add_number(struct lt_tracer *tracer, size_t **numbers, size_t *count, size_t number)
{
    for (size_t i = *count > 64 ? *count - 64 : 0; i < *count; i++)
        if ((*numbers)[i] == number)
            return;
    size_t *larger = grown(*numbers, *count, sizeof number);
    tracer->current.info.complete &= larger != NULL;
    if (larger != NULL)
        (*numbers = larger)[(*count)++] = number;
}

static void follow_uses(struct lt_tracer *tracer, lattask_traced_task *traced, starpu_data_handle_t handle,
                        bool writes)
{
    struct uses *uses = starpu_data_get_user_data(handle);
    if (uses == NULL)
        starpu_data_set_user_data(handle, uses = add_item(tracer, &tracer->uses, sizeof *uses));
    if (uses == NULL)
        return;
    if (uses->trace != tracer->number)
        *uses = (struct uses){.readers = uses->readers, .trace = tracer->number};
    const size_t own = tracer->current.tasks.count - 1;
    size_t *after = (size_t *)traced->after;
    if (uses->writer > 0 && uses->writer - 1 != own)
        add_number(tracer, &after, &traced->after_count, uses->writer - 1);
    for (size_t i = 0; writes && i < uses->reader_count; i++)
        if (uses->readers[i] != own)
            add_number(tracer, &after, &traced->after_count, uses->readers[i]);
    traced->after = after;
    if (writes)
        *uses = (struct uses){own + 1, .readers = uses->readers, .trace = tracer->number};
    else
        add_number(tracer, &uses->readers, &uses->reader_count, own);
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
                   const char *name)
{
    if (tracer == NULL)
        return;
    (void)pthread_mutex_lock(&tracer->lock);
    lattask_traced_task *traced = add_item(tracer, &tracer->current.tasks, sizeof *traced);
    if (traced != NULL) {
        *traced = (lattask_traced_task){name,
                                        description->steps,
                                        description->tile,
                                        description->iteration,
                                        .flops = description->flops,
                                        description->bytes,
                                        description->cpu_seconds,
                                        .gpu_seconds = description->gpu_seconds};
        task->epilogue_callback_func = note_times;
        task->epilogue_callback_arg = traced;
        for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++)
            follow_uses(tracer, traced, STARPU_TASK_GET_HANDLE(task, i),
                        STARPU_TASK_GET_MODE(task, i) & STARPU_W);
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
        free((void *)((lattask_traced_task *)trace->tasks.items[i])->after);
        free(trace->tasks.items[i]);
    }
    for (size_t i = 0; i < trace->transfers.count; i++)
        free(trace->transfers.items[i]);
    free(trace->tasks.items);
    free(trace->transfers.items);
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
        free(((struct uses *)tracer->uses.items[i])->readers);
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
