/* Copies a rectangle of a field's planes into one buffer, from whichever tiles and ranks have them. */
#ifndef LT_RUNTIME_OPERATIONS_GATHER_H
#define LT_RUNTIME_OPERATIONS_GATHER_H

#include "runtime/lattice/field.h"

/* Planes. It may begin up to one period before or after the lattice. */
struct lt_rectangle {
    int z, t;
    int z_extent, t_extent;
};

/* The rectangle that starts where another does, and ends where that or the tile that holds its start ends. */
struct lt_piece {
    int owner;
    struct lt_rectangle planes; /* counted from the owner's origin */
    int owner_row;
    bool is_whole;
};

struct lt_piece lt_first_piece(const lattask_lattice *lattice, struct lt_rectangle planes);

struct lt_gathering {
    lattask_field *field;
    const lattask_lattice *reader; /* whose tile is to get the planes */
    int tile;
    const struct lt_halving *halving; /* may be NULL */
    int mu, step;                     /* for that: from the reader's sites to these */
};

/* Every rank calls it for every tile, and does its part. Tells whether all came from the tile's memory. */
bool lt_gather_planes(const struct lt_gathering *gathering, struct lt_rectangle planes, struct lt_data *into);

/* Sets what a kernel must know of the field, apart from where it lies. */
void lt_shape_view(struct lt_view *view, const lattask_field *field);

#endif
