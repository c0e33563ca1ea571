/* The transfers between two levels. P's columns are the null vectors, cut into blocks and chiralities and
 * made orthonormal. So P^dagger P is one, and P commutes with gamma_5.
 *
 * Fine spinors are in half precision, and all other vectors in single. */
#ifndef LT_OPERATORS_MULTIGRID_TRANSFER_H
#define LT_OPERATORS_MULTIGRID_TRANSFER_H

#include "operators/fields/assign.h"
#include "operators/multigrid/matrices.h"

struct lt_transfer {
    struct lt_blocking blocking;
    lattask_lattice *coarse, *layered; /* codelets/coarse/restrict.h has the second */
    lattask_field *vectors;            /* for prolongation */
    lattask_field *transposed[2];      /* the same for restriction, by parity */
};

/* It takes the null vectors, which are on both parities, and must be ended after an error too. */
void lt_transfer_begin(struct lt_transfer *transfer, struct lt_blocking blocking, lattask_field *vectors);
void lt_transfer_end(struct lt_transfer *transfer);

/* Frees the half that a cycle does not need. The fine fields must then be on the even sites. */
void lt_transfer_drop_odd(struct lt_transfer *transfer);

/* out = P^dagger in, where a parity that `in` lacks counts as zero. */
void lt_restrict(const struct lt_transfer *transfer, lattask_field *out, lattask_field *in);

/* The same from the selected fine sites alone, and into members of `out` at the selected blocks. */
void lt_restrict_selected(const struct lt_transfer *transfer, struct lt_members out, lattask_field *in,
                          struct lt_selection selection);

/* out = P in on the sites of `out`. The coarse sites of each parity may come from a field of their own. */
void lt_prolong(const struct lt_transfer *transfer, lattask_field *out, lattask_field *even,
                lattask_field *odd);

#endif
