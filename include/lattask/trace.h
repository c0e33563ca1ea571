/* What the workers did and when, for a runtime that was started with `trace`. */
#ifndef LATTASK_TRACE_H
#define LATTASK_TRACE_H

#include <lattask/runtime.h>

LATTASK_BEGIN_DECLARATIONS

/* Times are seconds since StarPU started. */
typedef struct lattask_traced_task {
    const char *name; /* of its first step's codelet */
    int steps;        /* that were fused into it */
    int tile;         /* -1 for work on the whole lattice */
    int iteration;    /* of a solver or a smoother; -1 outside those */
    int worker;
    double start, end;
    double flops, bytes;
    double cpu_seconds, gpu_seconds; /* in the cost model */
    size_t after_count;
    const size_t *after; /* the numbers of the earlier tasks that it had to follow, ascending */
    /* The numbers of the data that it read and wrote. Each write of a buffer makes a new datum. */
    size_t input_count, output_count;
    const size_t *inputs, *outputs;
    /* The names of its job and its node in a graph (graph.h), or NULL. */
    const char *job_name, *node_name;
    int job;               /* as in policy.h */
    double seconds_to_end; /* likewise */
} lattask_traced_task;

typedef struct lattask_traced_transfer {
    bool between_ranks; /* or else between memories */
    int from, to;
    double bytes;
    /* A GPU's copy ends when its bus would end it. A message lasts from its submission until it is through.
     */
    double start, end;
} lattask_traced_transfer;

enum { LATTASK_MAX_TRACED = 2000000 };

typedef struct lattask_trace lattask_trace;

typedef struct lattask_trace_info {
    size_t tasks, transfers;
    bool complete;      /* false where there were more than LATTASK_MAX_TRACED of either */
    double bytes_moved; /* between memories; a simulation has this, but lists no transfers */
    size_t data;
} lattask_trace_info;

/* Waits for all tasks, and hands over what has happened since the last call. It may outlast the
 * runtime. */
lattask_status lattask_trace_take(lattask_runtime *runtime, lattask_trace **trace);
void lattask_trace_free(lattask_trace *trace);

/* These last as long as the trace. Tasks are numbered as they were submitted, and there is NULL past the
 * last. */
const lattask_trace_info *lattask_trace_describe(const lattask_trace *trace);
const lattask_traced_task *lattask_trace_task(const lattask_trace *trace, size_t number);
const lattask_traced_transfer *lattask_trace_transfer(const lattask_trace *trace, size_t number);

/* 0 past the last. */
size_t lattask_trace_datum_bytes(const lattask_trace *trace, size_t number);

LATTASK_END_DECLARATIONS

#endif
