/* Moves sites between the ranks' blocks of an application's arrays and the planes of a staging field. */
#ifndef LT_OPERATORS_FIELDS_HOST_BLOCKS_H
#define LT_OPERATORS_FIELDS_HOST_BLOCKS_H

#include "runtime/lattice/field.h"

#include <lattask/host_array.h>

/* An array has a section of numbers and then, in half precision, one of scales. */
enum { LT_NUMBERS, LT_SCALES, LT_SECTIONS };

struct lt_section {
    size_t items; /* per site, of one array */
    size_t item_bytes;
};

struct lt_exchange {
    lattask_field *field;
    lattask_layout layout;      /* whose block has its extents */
    enum lattask_access access; /* to the field */
    void *const *arrays;
    int array_count;
    int gpu; /* that has the arrays, or LT_HOST */
    struct lt_section sections[LT_SECTIONS];
};

/* At one site, of one array. */
static inline size_t lt_section_bytes(const struct lt_exchange *exchange, int which)
{
    return exchange->sections[which].items * exchange->sections[which].item_bytes;
}

/* A staged plane is what the arrays would be for a block of that plane alone: their numbers, and then their
 * scales. Waits for all ranks. False, with nothing done, where each can copy its own planes from the whole
 * lattice's arrays. */
bool lt_exchange_blocks(const struct lt_exchange *exchange, lattask_field *staging);

#endif
