/* A few doubles in a data handle: coefficients, a solver's state, or sums over the lattice. Sums come as
 * `count` totals, followed by the same for each time slice. */
#ifndef LT_RUNTIME_SCALARS_H
#define LT_RUNTIME_SCALARS_H

#include "runtime/checks.h"
#include "runtime/lattice.h"

struct lt_scalars {
    lattask_lattice *lattice;
    int count;
    struct lt_data data;
    struct lt_checks checks;
    double *host_copy;
    struct lt_tile_sums {
        struct lt_data planes, blocks;
    } * tiles;
};

struct lt_scalars *lt_scalars_new(lattask_lattice *lattice, int count);
void lt_scalars_free(struct lt_scalars *scalars);

/* Waits for earlier users, and sets the `count` values. */
void lt_scalars_set(struct lt_scalars *scalars, const double *values);

void lt_scalars_copy(struct lt_scalars *to, struct lt_scalars *from);

/* The values, valid until the next wait; NULL on an error. */
const double *lt_scalars_wait(struct lt_scalars *scalars);

#endif
