/* Bytes that live with one tile, for kernels that keep their data in an order of their own. Every rank makes
 * every buffer, and only the tile's gives it memory. */
#ifndef LT_RUNTIME_LATTICE_BUFFER_H
#define LT_RUNTIME_LATTICE_BUFFER_H

#include "runtime/lattice/result.h"

#include <lattask/kernel.h>

struct lt_buffer {
    lattask_result scalars; /* as which kernels take it */
    size_t bytes;
    int tile;
};

/* With no content yet. */
struct lt_buffer *lt_buffer_new(lattask_lattice *lattice, int tile, size_t bytes);
void lt_buffer_free(struct lt_buffer *buffer);

static inline struct lattask_scalars lt_buffer_operand(struct lt_buffer *buffer, enum lattask_access access)
{
    return lattask_scalars(buffer != NULL ? &buffer->scalars : NULL, access);
}

/* Gives it to another tile, which may be another rank's. */
void lt_buffer_move(struct lt_buffer *buffer, int tile);

/* Waits, and gives every rank a copy of the bytes. A dry run leaves `copy` as it is. */
void lt_buffer_read(struct lt_buffer *buffer, void *copy);

#endif
