#include "runtime/tasks/trace_record.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* An array that is full at every power of two. */
static void *grown(void *array, size_t count, size_t size)
{
    return (count & (count - 1)) != 0 ? array : reallocarray(array, count > 0 ? 2 * count : 1, size);
}

void *lt_trace_add_item(lattask_trace *trace, struct lt_trace_list *list, size_t size, size_t most)
{
    bool *complete = &trace->info.complete;
    void **items = *complete && list->count < most ? grown(list->items, list->count, sizeof *items) : NULL;
    void *item = items != NULL ? calloc(1, size) : NULL;
    list->items = items != NULL ? items : list->items;
    if (item != NULL)
        list->items[list->count++] = item;
    *complete = item != NULL;
    return item;
}

void lt_trace_add_number(lattask_trace *trace, struct lt_trace_numbers *numbers, size_t number)
{
    size_t *larger = grown(numbers->each, numbers->count, sizeof number);
    trace->info.complete &= larger != NULL;
    if (larger != NULL)
        (numbers->each = larger)[numbers->count++] = number;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *lt_trace_keep_name(lattask_trace *trace, const char *name)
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

void lt_trace_empty(lattask_trace *trace)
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

void lattask_trace_free(lattask_trace *trace)
{
    if (trace != NULL)
        lt_trace_empty(trace);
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
