/* Starts and stops StarPU-MPI, and opens the lines. */
#include "runtime/ranks/ranks.h"

#ifdef LT_HAVE_MPI

#include "runtime/base/error.h"
#include "runtime/ranks/line.h"

#include <stdlib.h>

static const struct lt_lines *_Atomic joined;

const struct lt_lines *lt_joined_lines(void)
{
    return joined;
}

/* The ranks of `among` get a line, or none does. */
static bool add_line(struct lt_lines *lines, const MPI_Comm *among)
{
    int count = 0;
    MPI_Comm_size(*among, &count);
    struct lt_line *line = lt_allocate(1, sizeof *line + (size_t)count * sizeof *line->counts, "the ranks");
    if (!lt_agree_among(among) || line == NULL) {
        free(line);
        return false;
    }
    MPI_Comm_dup(*among, &line->communicator);
    MPI_Comm_dup(*among, &line->lent);
    lines->each[lines->count++] = line;
    return true;
}

void lt_open_lines(struct lt_ranks *ranks, int count)
{
    struct lt_lines *lines = ranks->lines;
    while (lines != NULL && lines->count < count && add_line(lines, &lt_line_of(ranks->lines)->communicator))
        continue;
}

void lt_ranks_join(struct lt_ranks *ranks, const void *communicator, int group_size)
{
    int own = 0, count = 1;
    if (communicator != NULL) {
        MPI_Comm_rank(*(const MPI_Comm *)communicator, &own);
        MPI_Comm_size(*(const MPI_Comm *)communicator, &count);
    }
    count = group_size > 0 ? group_size : count;
    if (count == 1 || communicator == NULL)
        return;
    LT_REQUIRE(joined == NULL, "another runtime already has a communicator");
    struct lt_lines *lines = lt_allocate(1, sizeof *lines, "the ranks");
    if (!lt_agree_among(communicator) || lines == NULL) {
        free(lines);
        return;
    }
    MPI_Comm_split(*(const MPI_Comm *)communicator, own / count, own, &lines->communicator);
    if (!add_line(lines, &lines->communicator)) {
        MPI_Comm_free(&lines->communicator);
        free(lines);
        return;
    }
    lines->tasks = ranks->tasks;
    joined = lines;
    ranks->own = own % count;
    ranks->count = count;
    ranks->lines = lines;
    (void)starpu_mpi_init_comm(NULL, NULL, 0, lines->communicator);
}

void lt_ranks_leave(struct lt_ranks *ranks)
{
    struct lt_lines *lines = ranks->lines;
    if (lines == NULL)
        return;
    (void)starpu_mpi_shutdown_comm(lines->communicator);
    for (int i = 0; i < lines->count; i++) {
        MPI_Comm_free(&lines->each[i]->communicator);
        MPI_Comm_free(&lines->each[i]->lent);
        free(lines->each[i]->pending);
        free(lines->each[i]);
    }
    MPI_Comm_free(&lines->communicator);
    free(lines);
    joined = NULL;
}

const void *lt_lend_communicator(const struct lt_ranks *ranks)
{
    return ranks->lines != NULL ? &lt_line_of(ranks->lines)->lent : NULL;
}

#else

void lt_ranks_join(struct lt_ranks *ranks, const void *communicator, int group_size)
{
    (void)ranks, (void)communicator, (void)group_size;
}

void lt_ranks_leave(struct lt_ranks *ranks)
{
    (void)ranks;
}

void lt_open_lines(struct lt_ranks *ranks, int count)
{
    (void)ranks, (void)count;
}

const void *lt_lend_communicator(const struct lt_ranks *ranks)
{
    (void)ranks;
    return NULL;
}

#endif
