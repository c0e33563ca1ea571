/* What a trace holds, and how that grows. One that cannot grow ends there, and is marked as not complete. */
#ifndef LT_RUNTIME_TASKS_TRACE_RECORD_H
#define LT_RUNTIME_TASKS_TRACE_RECORD_H

#include <lattask/trace.h>

/* Its items stay where they are, since workers fill them in later. */
struct lt_trace_list {
    size_t count;
    void **items;
};

struct lt_trace_numbers {
    size_t count, *each;
};

struct lattask_trace {
    lattask_trace_info info;
    struct lt_trace_list tasks, transfers;
    struct lt_trace_numbers data_bytes;
    void *names; /* a tree of tsearch() */
};

/* A new item of zeros, or NULL, as for a list that has the most. */
void *lt_trace_add_item(lattask_trace *trace, struct lt_trace_list *list, size_t size, size_t most);
void lt_trace_add_number(lattask_trace *trace, struct lt_trace_numbers *numbers, size_t number);

/* The trace's own copy of a name, which may be NULL. */
const char *lt_trace_keep_name(lattask_trace *trace, const char *name);

/* Frees all that it holds. */
void lt_trace_empty(lattask_trace *trace);

#endif
