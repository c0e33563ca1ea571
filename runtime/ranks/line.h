/* A line joins one thread on each rank. It has its own messages and collective calls, which keep one order on
 * all ranks whatever other lines do. Only for builds with MPI. */
#ifndef LT_RUNTIME_RANKS_LINE_H
#define LT_RUNTIME_RANKS_LINE_H

#include "runtime/tasks/task.h"

#include <lattask/graph.h>

#include <starpu_mpi.h>

enum lt_direction { LT_SENT, LT_RECEIVED };
enum lt_channel { LT_OF_TASKS, LT_OF_HOSTS, LT_CHANNELS };

struct lt_line {
    MPI_Comm communicator, lent; /* the second is for the application */
    size_t pending_count;
    starpu_data_handle_t *pending;             /* of host memory */
    starpu_mpi_tag_t counts[][2][LT_CHANNELS]; /* of the messages so far, by the other rank */
};

struct lt_lines {
    struct lt_tasks *tasks;
    MPI_Comm communicator; /* StarPU-MPI's */
    int count;
    struct lt_line *each[LATTASK_MAX_GRAPH_WIDTH];
};

/* The calling thread's. */
static inline struct lt_line *lt_line_of(const struct lt_lines *lines)
{
    return lines->each[lt_submitter(lines->tasks)->line];
}

/* Those that StarPU-MPI is running for, which it does once in a process. */
const struct lt_lines *lt_joined_lines(void);

#endif
