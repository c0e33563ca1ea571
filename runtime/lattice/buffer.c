#include "runtime/lattice/buffer.h"

#include "runtime/base/error.h"
#include "runtime/tasks/access.h"

#include <starpu.h>

#include <stdlib.h>
#include <string.h>

static void reserve(struct lt_buffer *buffer, int tile)
{
    lattask_lattice *lattice = buffer->scalars.lattice;
    lt_data_reserve(&lattice->runtime->tasks, &buffer->scalars.data, buffer->bytes,
                    lt_place_of(lattice, tile).home, LT_KEEP_FOR_REUSE);
}

struct lt_buffer *lt_buffer_new(lattask_lattice *lattice, int tile, size_t bytes)
{
    struct lt_buffer *buffer = lt_allocate(1, sizeof *buffer, "a buffer");
    if (buffer == NULL)
        return NULL;
    *buffer = (struct lt_buffer){{.lattice = lattice}, bytes, tile};
    if (lt_is_local(lattice, tile) && lt_require_room(&lattice->runtime->memory, (double)bytes, "a buffer"))
        reserve(buffer, tile);
    return buffer;
}

void lt_buffer_free(struct lt_buffer *buffer)
{
    if (buffer == NULL)
        return;
    lt_data_discard(&buffer->scalars.lattice->runtime->tasks, &buffer->scalars.data);
    lt_checks_clear(&buffer->scalars.checks);
    free(buffer);
}

/* On the rank that gets it, it lives with `tile`, or with that rank's sums for -1. */
static void send_copy(struct lt_buffer *buffer, int to, int tile)
{
    lattask_lattice *lattice = buffer->scalars.lattice;
    struct lt_ranks *ranks = &lattice->runtime->ranks;
    const int from = lt_rank_of(lattice, buffer->tile);
    if (from != to && ranks->own == from)
        lt_send(ranks, &buffer->scalars.data, to);
    if (from != to && ranks->own == to) {
        reserve(buffer, tile);
        lt_receive(ranks, &buffer->scalars.data, from);
    }
}

void lt_buffer_move(struct lt_buffer *buffer, int tile)
{
    if (!lt_ok())
        return;
    lattask_lattice *lattice = buffer->scalars.lattice;
    send_copy(buffer, lt_rank_of(lattice, tile), tile);
    if (!lt_is_local(lattice, tile))
        lt_data_discard(&lattice->runtime->tasks, &buffer->scalars.data);
    buffer->tile = tile;
}

void lt_buffer_read(struct lt_buffer *buffer, void *copy)
{
    if (!lt_ok())
        return;
    lattask_runtime *runtime = buffer->scalars.lattice->runtime;
    for (int rank = 0; rank < runtime->info.ranks; rank++)
        send_copy(buffer, rank, -1);
    lt_checks_run(&buffer->scalars.checks);
    const void *bytes =
        lt_data_acquire(&runtime->tasks, &buffer->scalars.data, STARPU_MAIN_RAM, LATTASK_READ);
    if (bytes == NULL)
        return;
    if (!LT_SIMULATED)
        memcpy(copy, bytes, buffer->bytes);
    lt_data_release(&buffer->scalars.data, STARPU_MAIN_RAM);
}
